module driver

go 1.19

require uuid7 v0.0.0

replace uuid7 => ../../../../../userspace/bindings/go
