package gate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shaderd/shaderd/internal/cost"
	"github.com/shaderd/shaderd/pipeline/result"
)

// A Result is what a shader costs now, and the rules that apply to it.
type Result struct {
	Entry
	// Cause says why it has no figures.
	Cause      result.Diagnostic
	Limits     map[cost.Figure]float64
	Tolerances map[cost.Figure]cost.Tolerance
}

// A Kind is what happened to a result.
type Kind string

// The kinds.
const (
	Failed     Kind = "failed"  // it has errors, and had no figures to lose
	Stopped    Kind = "stopped" // it compiled in the baseline, and does not now
	OverBudget Kind = "over_budget"
	Worse      Kind = "worse"
	Better     Kind = "better"
	Appeared   Kind = "appeared" // it is new, or compiles at last
	Removed    Kind = "removed"
)

// Kinds lists them, the gravest first.
var Kinds = []Kind{Failed, Stopped, OverBudget, Worse, Better, Appeared, Removed}

// Fails reports whether the kind fails the check.
func (k Kind) Fails() bool { return slices.Index(Kinds, k) <= slices.Index(Kinds, Worse) }

// A Finding is one thing to tell.
type Finding struct {
	Kind Kind `json:"kind"`
	Key
	// For a figure, Reference is its baseline or its budget.
	Figure    cost.Figure `json:"figure,omitempty"`
	Reference *float64    `json:"reference,omitempty"`
	Value     *float64    `json:"value,omitempty"`
	Message   string      `json:"message"`
	// Cause is the diagnostic of a shader that does not compile.
	Cause result.Diagnostic `json:"cause,omitzero"`
}

// Check holds results to their budgets, and to a baseline unless that is nil.
// Of the baseline's entries, only those in scope can be missed.
func Check(results []Result, baseline *Baseline, inScope func(Key) bool) (findings []Finding) {
	// A shader with errors may not know its entry points, so it stands for all that it had.
	job := func(k Key) Key { return Key{Path: k.Path, Variant: k.Variant, Target: k.Target} }
	before, compiled, broken := map[Key]Entry{}, map[Key]bool{}, map[Key]bool{}
	for _, e := range cmp.Or(baseline, &Baseline{}).Entries {
		before[e.Key], compiled[job(e.Key)] = e, compiled[job(e.Key)] || e.Status == result.OK
	}
	for _, r := range results {
		old, known := before[r.Key]
		delete(before, r.Key)
		tell := func(kind Kind, message string) {
			findings = append(findings, Finding{Kind: kind, Key: r.Key, Message: message, Cause: r.Cause})
		}
		switch {
		case r.Status == result.Error && compiled[job(r.Key)], r.Status == result.Unsupported && old.Status == result.OK:
			tell(Stopped, "no longer compiles: "+r.Cause.Message)
		case r.Status == result.Error:
			tell(Failed, "does not compile: "+r.Cause.Message)
		case baseline == nil || r.Status == result.Unsupported && known:
		case r.Status == result.Unsupported:
			tell(Appeared, r.Cause.Message)
		case old.Status != result.OK:
			tell(Appeared, fmt.Sprintf("instructions %d, registers %d, spills %d", r.Instructions, r.Registers, r.Spills))
		default:
			findings = append(findings, r.compareWith(*old.Values)...)
		}
		if r.Status == result.Error {
			broken[job(r.Key)] = true
		}
		findings = append(findings, r.overBudget()...)
	}
	for key := range before {
		if inScope(key) && !broken[job(key)] {
			findings = append(findings, Finding{Kind: Removed, Key: key, Message: "only in the baseline"})
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(slices.Index(Kinds, a.Kind)-slices.Index(Kinds, b.Kind), a.compare(b.Key))
	})
	return findings
}

func (r *Result) compareWith(old cost.Values) (findings []Finding) {
	for _, figure := range cost.Figures {
		before, now, kind := old.Get(figure), r.Get(figure), Worse
		loss := figure.Loss(before, now)
		if r.Tolerances[figure].Covers(before, loss) {
			continue
		}
		if loss < 0 {
			kind = Better
		}
		message := fmt.Sprintf("%s %s -> %s", figure, figure.Text(before), figure.Text(now))
		if before > 0 && figure != cost.Occupancy {
			message += fmt.Sprintf(" (%+.1f%%)", 100*(now-before)/before)
		}
		findings = append(findings, Finding{Kind: kind, Key: r.Key, Figure: figure, Reference: &before, Value: &now, Message: message})
	}
	return findings
}

func (r *Result) overBudget() (findings []Finding) {
	for _, figure := range cost.Figures {
		if limit, ok := r.Limits[figure]; ok && r.Values != nil && figure.Loss(limit, r.Get(figure)) > 0 {
			now := r.Get(figure)
			findings = append(findings, Finding{
				Kind: OverBudget, Key: r.Key, Figure: figure, Reference: &limit, Value: &now,
				Message: fmt.Sprintf("%s %s, and the budget is %s", figure, figure.Text(now), figure.Text(limit)),
			})
		}
	}
	return findings
}
