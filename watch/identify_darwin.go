package watch

import (
	"io/fs"
	"syscall"
)

// identify returns a file's identity, its change time, which no program can set
// back, and whether it has other names.
func identify(info fs.FileInfo) (id fileID, changed int64, hardLinked bool) {
	stat := info.Sys().(*syscall.Stat_t)
	return fileID{uint64(stat.Dev), stat.Ino}, stat.Ctimespec.Nano(), stat.Nlink > 1
}
