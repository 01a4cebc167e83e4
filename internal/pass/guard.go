package pass

import (
	"fmt"
	"runtime/debug"

	"github.com/shaderd/shaderd/internal/ir"
	"github.com/shaderd/shaderd/internal/spirv"
)

// A PanicError is a fault in the compiler, not in the shader.
type PanicError struct {
	Pass  string
	Cause string
	Stack string
}

func (e *PanicError) Error() string {
	return fmt.Sprintf("internal compiler error in pass %q: %s", e.Pass, e.Cause)
}

// Guard is deferred around a compile, and turns a panic into *err. Passes give
// up on a shader by panicking with an *UnsupportedError, a *TimeoutError, a *spirv.InvalidError
// or an *ir.LimitError, which come out as they are. Anything else is a *PanicError.
func (r *Runner) Guard(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *UnsupportedError:
		*err = cause
	case *spirv.InvalidError:
		*err = cause
	case *ir.LimitError:
		*err = cause
	case *TimeoutError:
		*err = cause
	default:
		*err = &PanicError{Pass: r.Current, Cause: fmt.Sprint(cause), Stack: string(debug.Stack())}
	}
}
