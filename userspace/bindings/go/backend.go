// SPDX-License-Identifier: GPL-2.0-only OR MIT

package uuid7

// #include <uuid7.h>
import "C"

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

var orders = map[C.uint]Order{
	C.UUID7_ORDER_HOST:    OrderHost,
	C.UUID7_ORDER_CLOCK:   OrderClock,
	C.UUID7_ORDER_PROCESS: OrderProcess,
}

// Backend tells where IDs come from.
type Backend struct {
	// Device is true if the kernel module is in use.
	Device bool
	Order  Order
	// Reason is what ruled the module out, or nil.
	Reason error
}

// CurrentBackend tells whether the kernel module is in use.
func CurrentBackend() (Backend, error) {
	var backend, order C.uint
	var reason C.int
	if err := check(C.uuid7_backend(&backend, &reason)); err != nil {
		return Backend{}, err
	}
	err := check(C.uuid7_order(&order))
	return Backend{backend == C.UUID7_BACKEND_DEVICE, orders[order], check(reason)}, err
}

// RequireDevice fails, and makes later calls fail, if the kernel module cannot
// be used. Call it before any other function.
func RequireDevice() error {
	return check(C.uuid7_init(C.UUID7_REQUIRE_DEVICE))
}
