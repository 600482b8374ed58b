// SPDX-License-Identifier: GPL-2.0-only OR MIT

// The Go driver; ../../driver.py describes the commands.
package main

import (
	"bufio"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"uuid7"
)

var ticks atomic.Int64

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

// limit also counts ticks, with only one thread allowed to run Go code.
func limit(ms string) (context.Context, func()) {
	ticks.Store(0)
	procs := runtime.GOMAXPROCS(1)
	if ms == "none" {
		ms = "3600000"
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Duration(number(ms))*time.Millisecond)
	go func() {
		for time.Sleep(5 * time.Millisecond); ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
			ticks.Add(1)
		}
	}()
	return ctx, func() { cancel(); runtime.GOMAXPROCS(procs) }
}

func inThreads(count int64) []string {
	var ended atomic.Int64
	results := make(chan []string)
	for i := 0; i < 4; i++ {
		go func() {
			calls := make([]string, count)
			for i := range calls {
				start := ended.Load()
				id, _ := uuid7.New()
				calls[i] = fmt.Sprintf("%d,%d,%s", start, ended.Add(1)-1, id)
				runtime.Gosched()
			}
			results <- calls
		}()
	}
	var all []string
	for i := 0; i < 4; i++ {
		all = append(all, <-results...)
	}
	return all
}

func race(count int64) []uint64 {
	ids := make([]uint64, count)
	var group sync.WaitGroup
	for i := range ids {
		group.Add(1)
		go func(id *uint64) {
			defer group.Done()
			*id, _ = uuid7.NewSnowflake(context.Background())
		}(&ids[i])
	}
	group.Wait()
	return ids
}

func readKey(form, digits string) (uuid7.Key, error) {
	secret, _ := hex.DecodeString(digits)
	if form == "text" {
		return uuid7.ParseKey(string(secret))
	}
	return uuid7.NewKey(*(*[16]byte)(secret))
}

func runWithID(name, text string, args []string) (any, error) {
	id, err := uuid7.Parse(text)
	switch {
	case err != nil:
		return nil, err
	case name == "parse":
		var again uuid7.ID
		quoted, _ := json.Marshal(id)
		err = json.Unmarshal(quoted, &again)
		return []string{strings.Trim(string(quoted), `"`), again.ULID()}, err
	case name == "cancel":
		ctx, cancel := context.WithCancel(context.Background())
		time.AfterFunc(20*time.Millisecond, cancel)
		_, err = uuid7.NewAfter(ctx, id)
		return errors.Is(err, context.Canceled), nil
	case name == "after":
		ctx, end := limit(args[0])
		defer end()
		return uuid7.NewAfter(ctx, id)
	case args[0] == "ulid":
		return id.ULIDTime().UnixMilli(), nil
	}
	moment, err := id.Time()
	return moment.UnixMilli(), err
}

func run(name string, args []string) (any, error) {
	switch name {
	case "id":
		return uuid7.New()
	case "text":
		return uuid7.NewString()
	case "ulid":
		return uuid7.NewULID()
	case "batch":
		ids := make([]uuid7.ID, number(args[0]))
		return ids, uuid7.Fill(ids)
	case "snowflake":
		ctx, end := limit(args[0])
		defer end()
		return uuid7.NewSnowflake(ctx)
	case "snowflakes":
		ctx, end := limit(args[1])
		defer end()
		ids := make([]uint64, number(args[0]))
		n, err := uuid7.FillSnowflakes(ctx, ids)
		return ids[:n], err
	case "ticks":
		return ticks.Load(), nil
	case "bounds":
		bounds := uuid7.Bounds
		if args[2] == "ulid" {
			bounds = uuid7.ULIDBounds
		}
		lowest, highest, err := bounds(time.UnixMicro(number(args[0])), time.UnixMicro(number(args[1])))
		return []uuid7.ID{lowest, highest}, err
	case "at":
		ids := make([]uuid7.ID, len(args))
		var err error
		for i := 0; i < len(ids) && err == nil; i++ {
			ids[i], err = uuid7.NewAt(time.UnixMicro(number(args[i])))
			// As if another goroutine were at work on another time.
			uuid7.NewAt(time.UnixMicro(int64(i)))
		}
		return ids, err
	case "decode":
		id, _ := strconv.ParseUint(args[0], 10, 64)
		fields, err := uuid7.DecodeSnowflake(id, args[1])
		return []any{fields.Time.UnixMilli(), fields.Node, fields.Sequence}, err
	case "range":
		lowest, highest, err := uuid7.SnowflakeBounds(time.UnixMicro(number(args[0])), time.UnixMicro(number(args[1])), args[2])
		return []uint64{lowest, highest}, err
	case "encrypt", "decrypt":
		key, err := readKey(args[0], args[1])
		if err != nil {
			return nil, err
		}
		id, _ := uuid7.Parse(args[2])
		if name == "encrypt" {
			return key.Encrypt(id)
		}
		return key.Decrypt(id)
	case "lead":
		backend, err := uuid7.CurrentBackend()
		return backend.Lead.Milliseconds(), err
	case "backend":
		backend, err := uuid7.CurrentBackend()
		if backend.Device {
			return []any{"device", backend.Order}, backend.Reason
		}
		return []any{"process", backend.Order, backend.Reason}, err
	case "require":
		return "", uuid7.RequireDevice()
	case "race":
		return race(number(args[0])), nil
	case "in_threads":
		return inThreads(number(args[0])), nil
	}
	return runWithID(name, args[0], args[1:])
}

func main() {
	plain := strings.NewReplacer("[", "", "]", "", "uuid7: ", "")
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		words := strings.Fields(lines.Text())
		result, err := run(words[0], words[1:])
		var errno syscall.Errno
		if errors.As(err, &errno) && errors.Is(err, context.DeadlineExceeded) == (errno == syscall.ETIMEDOUT) {
			fmt.Println("error", int(errno), plain.Replace(err.Error()))
		} else if err != nil {
			panic(err)
		} else {
			fmt.Println("ok", plain.Replace(fmt.Sprint(result)))
		}
	}
}
