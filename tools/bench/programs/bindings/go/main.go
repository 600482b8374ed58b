// SPDX-License-Identifier: GPL-2.0-only OR MIT

// rate JOB ours|peer SECONDS: times one job, as rows_bindings.py describes.
package main

import (
	"fmt"
	"os"
	"time"
	"uuid"

	google "github.com/google/uuid"

	"uuid7"
)

const chunk = 1000

// Inputs and results are global, so that the compiler cannot leave a call out.
var (
	text = "017f22e2-79b0-7cc3-98c4-dc0c0c07398f"
	id   = [16]byte(uuid.MustParse(text))

	madeID     uuid.UUID
	madeText   string
	ourTime    time.Time
	googleTime google.Time
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var jobs = map[string]func(){
	"new ours":    func() { madeID = uuid.UUID(must(uuid7.New())) },
	"new peer":    func() { madeID = uuid.NewV7() },
	"string ours": func() { madeText = uuid7.ID(id).String() },
	"string peer": func() { madeText = google.UUID(id).String() },
	"parse ours":  func() { madeID = uuid.UUID(must(uuid7.Parse(text))) },
	"parse peer":  func() { madeID = uuid.UUID(must(google.Parse(text))) },
	"time ours":   func() { ourTime = must(uuid7.ID(id).Time()) },
	"time peer":   func() { googleTime = google.UUID(id).Time() },
}

func result(job string) any {
	switch job {
	case "string ours", "string peer":
		return madeText
	case "time ours":
		return ourTime.UnixMilli()
	case "time peer":
		return time.Unix(googleTime.UnixTime()).UnixMilli()
	}
	return madeID
}

func main() {
	job := os.Args[1] + " " + os.Args[2]
	call, limit := jobs[job], must(time.ParseDuration(os.Args[3]+"s"))
	start, calls := time.Now(), 0
	for ; time.Since(start) < limit; calls += chunk {
		for range chunk {
			call()
		}
	}
	fmt.Println(float64(time.Since(start))/float64(calls), result(job))
}
