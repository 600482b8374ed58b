// SPDX-License-Identifier: GPL-2.0-only OR MIT

// rate ours|peer SECONDS: prints the ns that one uuid.UUID takes, and an ID.
package main

import (
	"fmt"
	"os"
	"time"
	"uuid"

	"uuid7"
)

const chunk = 1000

func ours() uuid.UUID {
	id, err := uuid7.New()
	if err != nil {
		panic(err)
	}
	return uuid.UUID(id)
}

func main() {
	next := uuid.NewV7
	if os.Args[1] == "ours" {
		next = ours
	}
	limit, _ := time.ParseDuration(os.Args[2] + "s")
	var made uuid.UUID
	start, ids := time.Now(), 0
	for ; time.Since(start) < limit; ids += chunk {
		for i := 0; i < chunk; i++ {
			made = next()
		}
	}
	fmt.Println(float64(time.Since(start))/float64(ids), made)
}
