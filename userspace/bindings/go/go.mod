module uuid7

go 1.19
