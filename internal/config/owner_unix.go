//go:build unix

package config

import (
	"os"
	"syscall"
)

// ownedByAnother reports whether someone other than this user or root put a file
// there, as anyone can in /tmp, which lies above many a project.
func ownedByAnother(path string) bool {
	info, err := os.Lstat(path)
	if err != nil {
		return false
	}
	owner := int(info.Sys().(*syscall.Stat_t).Uid)
	return owner != 0 && owner != os.Geteuid()
}
