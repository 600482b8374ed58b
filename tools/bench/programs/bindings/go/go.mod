module rate

go 1.27

require uuid7 v0.0.0

replace uuid7 => ../../../../../userspace/bindings/go
