//go:build !linux && !darwin

package watch

import "io/fs"

// identify has nothing to add here: size and modification time must do.
func identify(fs.FileInfo) (id fileID, changed int64, hardLinked bool) {
	return fileID{}, 0, false
}
