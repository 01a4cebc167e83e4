//go:build !unix

package config

// ownedByAnother is not checked where files have no simple owner.
func ownedByAnother(string) bool { return false }
