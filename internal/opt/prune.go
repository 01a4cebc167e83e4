package opt

import (
	"slices"

	"github.com/shaderd/shaderd/internal/ir"
)

// A pruner drops the parts of a shader's interface that no instruction names.
type pruner struct{ renamed []uint32 }

func (p *pruner) prune(s *ir.Shader) {
	p.renamed = slices.Grow(p.renamed[:0], max(len(s.Resources), len(s.Inputs), len(s.Outputs), len(s.Locals)))
	s.Resources = pruneTable(s, s.Resources, ir.OpDescriptor, ir.OpDescriptor, p.renamed)
	s.Inputs = pruneTable(s, s.Inputs, ir.OpLoadInput, ir.OpLoadInput, p.renamed)
	s.Outputs = pruneTable(s, s.Outputs, ir.OpStoreOutput, ir.OpStoreOutput, p.renamed)
	s.Locals = pruneTable(s, s.Locals, ir.OpLoadLocal, ir.OpClearLocal, p.renamed)
	if !slices.ContainsFunc(s.Resources, func(r ir.Resource) bool { return r.Kind == ir.PushConstants }) {
		s.PushConstantSize = 0
	}
}

// pruneTable keeps the rows that the operations from first to last name in their Imm.
func pruneTable[Row ir.Resource | ir.Slot | ir.Local](s *ir.Shader, rows []Row, first, last ir.Op, renamed []uint32) []Row {
	if len(rows) == 0 {
		return rows
	}
	const used = 1
	renamed = renamed[:len(rows)]
	clear(renamed)
	for i := range s.Insts {
		if in := &s.Insts[i]; in.Op-first <= last-first {
			renamed[in.Imm] = used
		}
	}
	left := rows[:0]
	for i, row := range rows {
		if renamed[i] == used {
			renamed[i], left = uint32(len(left)), append(left, row)
		}
	}
	for i := 0; 0 < len(left) && len(left) < len(rows) && i < len(s.Insts); i++ {
		if in := &s.Insts[i]; in.Op-first <= last-first {
			in.Imm = renamed[in.Imm]
		}
	}
	return left
}
