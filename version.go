package shaderd

import "runtime/debug"

// version is set by the linker in a release.
var version string

// Version returns shaderd's version, or "(devel)" if the build does not know it.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == "github.com/shaderd/shaderd" && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}
