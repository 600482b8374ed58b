module rate

go 1.27

require (
	github.com/google/uuid v1.6.0
	uuid7 v0.0.0
)

replace uuid7 => ../../../../../userspace/bindings/go
