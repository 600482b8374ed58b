// SPDX-License-Identifier: GPL-2.0-only OR MIT

//go:build cgo

// This file tells whether IDs come from the kernel module.

package uuid7

import (
	"math"
	"time"

	"uuid7/c/userspace/lib"
)

// Order tells how far the order of IDs reaches.
type Order string

const (
	// OrderHost holds across the host, whatever the wall clock does.
	OrderHost Order = "host"
	// OrderClock holds across the host unless the wall clock steps back.
	OrderClock Order = "clock"
	// OrderProcess holds within this process alone.
	OrderProcess Order = "process"
)

var orders = map[uint32]Order{
	lib.OrderHost:    OrderHost,
	lib.OrderClock:   OrderClock,
	lib.OrderProcess: OrderProcess,
}

// Backend tells where IDs come from.
type Backend struct {
	// Device is true if the kernel module is in use.
	Device bool
	Order  Order
	// Reason is what ruled the module out, or nil.
	Reason error
	// Lead is how far the time in new IDs is ahead of the clock.
	Lead time.Duration
}

// CurrentBackend tells whether the kernel module is in use.
func CurrentBackend() (Backend, error) {
	var backend, order uint32
	var reason int32
	var leadMs uint64
	result := lib.Backend(&backend, &reason)
	if result == 0 {
		result = lib.Order(&order)
	}
	if result == 0 {
		result = lib.Lead(&leadMs)
	}
	if result != 0 {
		return Backend{}, check(result)
	}
	lead := duration(leadMs, time.Millisecond)
	return Backend{backend == lib.BackendDevice, orders[order], check(int(reason)), lead}, nil
}

// duration returns count times unit, or the longest Duration if that overflows.
func duration(count uint64, unit time.Duration) time.Duration {
	if count > math.MaxInt64/uint64(unit) {
		return math.MaxInt64
	}
	return time.Duration(count) * unit
}

// RequireDevice fails, and makes later calls fail, if the kernel module cannot
// be used. Call it before any other function.
func RequireDevice() error {
	return check(lib.Init(lib.RequireDevice))
}
