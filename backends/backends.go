// Package backends lists the GPUs that shaderd compiles for.
package backends

import "github.com/shaderd/shaderd/internal/target"

// All returns the GPU targets.
func All() []*target.Target { return nil }
