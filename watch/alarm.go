package watch

import "time"

// An alarm is a timer whose channel others can ring too.
type alarm struct {
	rung  chan struct{}
	timer *time.Timer
}

func newAlarm(after time.Duration) *alarm {
	a := &alarm{rung: make(chan struct{}, 1)}
	a.timer = time.AfterFunc(after, a.ring)
	return a
}

func (a *alarm) set(after time.Duration) { a.timer.Reset(after) }
func (a *alarm) stop()                   { a.timer.Stop() }

func (a *alarm) ring() {
	select {
	case a.rung <- struct{}{}:
	default:
	}
}
