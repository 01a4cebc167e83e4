module github.com/shaderd/shaderd

go 1.26
