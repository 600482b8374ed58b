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

var made uuid.UUID

func ours() {
	id, err := uuid7.New()
	if err != nil {
		panic(err)
	}
	made = uuid.UUID(id)
}

func peer() { made = uuid.NewV7() }

func main() {
	next := peer
	if os.Args[1] == "ours" {
		next = ours
	}
	limit, _ := time.ParseDuration(os.Args[2] + "s")
	start, ids := time.Now(), 0
	for ; time.Since(start) < limit; ids += chunk {
		for i := 0; i < chunk; i++ {
			next()
		}
	}
	fmt.Println(float64(time.Since(start))/float64(ids), made)
}
