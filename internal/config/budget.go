package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/shaderd/shaderd/internal/cost"
)

// A Budget is a [[budgets]] table: the most that the shaders it matches may cost, or for occupancy the least.
type Budget struct {
	// Match is a pattern of files, and Targets are names or patterns. Each means all if left out.
	Match   string   `toml:"match"`
	Targets []string `toml:"targets"`

	Instructions   *float64 `toml:"instructions"`
	Registers      *float64 `toml:"registers"`
	Occupancy      *float64 `toml:"occupancy"`
	Spills         *float64 `toml:"spills"`
	ShortestCycles *float64 `toml:"shortest_cycles"`
	LongestCycles  *float64 `toml:"longest_cycles"`
}

func (b *Budget) limits() map[cost.Figure]float64 {
	limits := map[cost.Figure]float64{}
	for figure, limit := range map[cost.Figure]*float64{
		cost.Instructions: b.Instructions, cost.Registers: b.Registers, cost.Occupancy: b.Occupancy,
		cost.Spills: b.Spills, cost.ShortestCycles: b.ShortestCycles, cost.LongestCycles: b.LongestCycles,
	} {
		if limit != nil {
			limits[figure] = *limit
		}
	}
	return limits
}

func matchTarget(pattern, target string) bool {
	pattern = strings.ToLower(strings.TrimSpace(pattern))
	return pattern == "all" || matchPattern(pattern, target)
}

// Limits returns the budget of a file, named relative to the root, on a target. Of two limits on one figure, the later counts.
func (p *Project) Limits(name, target string) map[cost.Figure]float64 {
	limits := map[cost.Figure]float64{}
	for i := range p.layers {
		for _, b := range p.layers[i].Budgets {
			forTarget := len(b.Targets) == 0 || slices.ContainsFunc(b.Targets, func(pattern string) bool { return matchTarget(pattern, target) })
			if forTarget && (b.Match == "" || matchPattern(b.Match, p.nameIn(&p.layers[i], name))) {
				maps.Copy(limits, b.limits())
			}
		}
	}
	return limits
}

// CheckBudgetTargets refuses a budget for a target that does not exist, since it could never fail.
func (p *Project) CheckBudgetTargets(known []string) error {
	for _, l := range p.layers {
		for _, b := range l.Budgets {
			for _, pattern := range b.Targets {
				if !slices.ContainsFunc(known, func(target string) bool { return matchTarget(pattern, target) }) {
					return fmt.Errorf("%s: [[budgets]]: %q is none of the GPUs %s", l.Origin, pattern, strings.Join(known, ", "))
				}
			}
		}
	}
	return nil
}

// IdleBudgets returns a warning for each budget of the project's file that matches none of the root's
// shaders, and so cannot fail. Only a root that is the file's whole folder can tell.
func (p *Project) IdleBudgets(names []string) (warnings []error) {
	for _, l := range p.layers {
		for _, b := range l.Budgets {
			matches := func(name string) bool { return matchPattern(b.Match, name) }
			if l.Origin == p.File && l.Dir == p.Root && b.Match != "" && !slices.ContainsFunc(names, matches) {
				warnings = append(warnings, fmt.Errorf("%s: [[budgets]] with match = %q matches no shader: a pattern with a slash starts from that file's folder", l.Origin, b.Match))
			}
		}
	}
	return warnings
}

// Tolerances returns how much worse than its baseline each figure may get.
func (p *Project) Tolerances() map[cost.Figure]cost.Tolerance {
	tolerances := map[cost.Figure]cost.Tolerance{}
	for _, l := range p.layers {
		for figure, value := range l.Tolerance {
			tolerances[figure], _ = parseTolerance(value) // checked on loading
		}
	}
	return tolerances
}

func parseTolerance(value Value) (t cost.Tolerance, ok bool) {
	text, percent := strings.CutSuffix(strings.TrimSpace(fmt.Sprint(value)), "%")
	amount, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return cost.Tolerance{Amount: amount, Percent: percent}, err == nil && amount >= 0
}

func (l *layer) checkBudgets() error {
	var faults []error
	for _, b := range l.Budgets {
		if b.Match != "" {
			faults = append(faults, checkPattern("[[budgets]]: match", b.Match))
		}
		limits := b.limits()
		if len(limits) == 0 {
			faults = append(faults, fmt.Errorf("[[budgets]] with match = %q limits none of %s", b.Match, cost.FigureNames()))
		}
		for _, figure := range cost.Figures {
			switch limit := limits[figure]; {
			case figure == cost.Occupancy && limit > 1:
				faults = append(faults, fmt.Errorf("[[budgets]]: occupancy: %v is not a share from 0 to 1", limit))
			case !(limit >= 0):
				faults = append(faults, fmt.Errorf("[[budgets]]: %s: %v is not zero or more", figure, limit))
			}
		}
	}
	for _, figure := range slices.Sorted(maps.Keys(l.Tolerance)) {
		if !slices.Contains(cost.Figures, figure) {
			faults = append(faults, fmt.Errorf("[tolerance]: %q is not one of %s", figure, cost.FigureNames()))
		} else if _, ok := parseTolerance(l.Tolerance[figure]); !ok {
			faults = append(faults, fmt.Errorf(`[tolerance]: %s: %v is not an amount such as 3 or "2%%"`, figure, l.Tolerance[figure]))
		}
	}
	return errors.Join(faults...)
}
