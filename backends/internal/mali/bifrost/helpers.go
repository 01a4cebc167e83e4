package bifrost

// endHelpers marks the clauses of a fragment shader from which no derivative can be reached.
func endHelpers(clauses []clause) {
	last := int32(-1)
	for i := range int32(len(clauses)) {
		if c := &clauses[i]; c.traits&needsHelpers != 0 || c.target != noRun && c.target <= last {
			last = i
		}
	}
	for i := last + 1; int(i) < len(clauses); i++ {
		clauses[i].EndHelpers = true
	}
}
