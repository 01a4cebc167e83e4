package watch

import (
	"io/fs"
	"os"
)

// A stamp changes when a file's contents may have, or when a path comes to
// name another file or folder. The zero stamp is that of a missing path.
type stamp struct {
	id             fileID
	mode           fs.FileMode
	size           int64
	mtime, changed int64
}

// A fileID names a file whatever its path. It is zero where the system has none to give.
type fileID struct{ device, inode uint64 }

func stampOf(info fs.FileInfo) stamp {
	id, changed, _ := identify(info)
	if info.IsDir() { // whose times follow its entries, which speak for themselves
		return stamp{id: id, mode: info.Mode()}
	}
	return stamp{id: id, mode: info.Mode(), size: info.Size(), mtime: info.ModTime().UnixNano(), changed: changed}
}

func stampAt(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stampOf(info)
}
