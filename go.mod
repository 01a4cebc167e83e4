module github.com/shaderd/shaderd

require github.com/x448/float16 v0.8.4

go 1.26.0

require (
	github.com/fsnotify/fsnotify v1.10.1
	github.com/gofrs/flock v0.13.2
	github.com/klauspost/compress v1.20.5
	go.etcd.io/bbolt v1.5.1
	golang.org/x/sync v0.25.0
	golang.org/x/text v0.45.0
)

require golang.org/x/sys v0.49.0 // indirect
