package target

import "github.com/shaderd/shaderd/pipeline/result"

// Stats are a program's static figures, as its record gives them.
type Stats = result.Stats
