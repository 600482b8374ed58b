// SPDX-License-Identifier: GPL-2.0-only OR MIT

// rate ours|peer|tuned SECONDS: prints the ns that one uuid.UUID takes, and an ID.
package main

import (
	"fmt"
	"os"
	"time"

	"github.com/google/uuid"
	"uuid7"
)

const chunk = 1000

func ours() (uuid.UUID, error) {
	id, err := uuid7.New()
	return uuid.UUID(id), err
}

func main() {
	next := uuid.NewV7
	switch os.Args[1] {
	case "ours":
		next = ours
	case "tuned":
		uuid.EnableRandPool()
	}
	limit, _ := time.ParseDuration(os.Args[2] + "s")
	var made uuid.UUID
	start, ids := time.Now(), 0
	for ; time.Since(start) < limit; ids += chunk {
		for i := 0; i < chunk; i++ {
			made = uuid.Must(next())
		}
	}
	fmt.Println(float64(time.Since(start))/float64(ids), made)
}
