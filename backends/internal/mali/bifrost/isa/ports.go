package isa

import (
	"errors"

	"github.com/shaderd/shaderd/internal/bitfield"
)

// Each tuple has a register block of 35 bits, which holds its own reads and the
// writes of the tuple before. Ports 0 and 1 only read, port 3 only writes, and
// port 2 does either. The block saves bits wherever it can (Mesa: bi_pack_registers):
//
//   - Port 0 has five bits. With two reads, the registers are in rising order,
//     and falling order means that both are to be taken from 63.
//   - With fewer, control is 0 and moves into the field of port 1.
//   - The mode of ports 2 and 3 has five bits. The fifth is whether their
//     registers are equal, or in the first tuple takes the place of the fourth.

var (
	fauField     = bitfield.Field{Lo: 0, Width: 8}
	port3Field   = bitfield.Field{Lo: 8, Width: 6}
	port2Field   = bitfield.Field{Lo: 14, Width: 6}
	port0Field   = bitfield.Field{Lo: 20, Width: 5}
	port1Field   = bitfield.Field{Lo: 25, Width: 6}
	controlField = bitfield.Field{Lo: 31, Width: 4}
)

// What ports 2 and 3 do.
const (
	readsPort2 = 1 << iota
	writesFMA
	writesADD
)

// portModes numbers those uses. The modes that write half a register are left out.
var portModes = [...]uint64{
	0: 27, readsPort2: 20, writesFMA: 17, writesADD: 21,
	readsPort2 | writesFMA: 3, readsPort2 | writesADD: 6, writesFMA | writesADD: 15,
}

const firstIdleMode = 16

func encodePorts(reads *[3]Port, writes *[2]Port, first bool) (uint64, error) {
	uses := bit(reads[2].Used)*readsPort2 | bit(writes[FMA].Used)*writesFMA | bit(writes[ADD].Used)*writesADD
	two, three := reads[2], writes[FMA]
	switch uses {
	case readsPort2 | writesFMA | writesADD:
		return 0, errors.New("three reads follow two writes")
	case writesFMA | writesADD:
		if two, three = writes[FMA], writes[ADD]; first {
			return 0, errors.New("the last tuple writes two registers")
		}
	case writesADD, readsPort2 | writesADD:
		three = writes[ADD]
	}
	switch {
	case !two.Used:
		two = three
	case !three.Used:
		three = two
	case two == three && !first:
		return 0, errors.New("ports 2 and 3 name one register")
	}
	mode := portModes[uses]
	if first {
		if uses == 0 {
			mode = firstIdleMode
		}
		mode = mode&7 | mode>>4<<3
	}

	zero, one, control := uint64(reads[0].Reg), uint64(reads[1].Reg), mode&15
	switch {
	case !reads[1].Used:
		zero, one, control = zero&31, control<<2|bit(!reads[0].Used)<<1|zero>>5, 0
	case !reads[0].Used || zero >= one:
		return 0, errors.New("port 1 needs a lower register in port 0")
	case zero > 31:
		zero, one = 63-zero, 63-one
	}
	return port0Field.Pack(zero) | port1Field.Pack(one) | controlField.Pack(control) |
		port2Field.Pack(uint64(two.Reg)) | port3Field.Pack(uint64(three.Reg)), nil
}

func decodePorts(block uint64, first bool) (reads [3]Port, writes [2]Port, err error) {
	zero, one, mode := uint8(port0Field.Get(block)), uint8(port1Field.Get(block)), controlField.Get(block)
	switch {
	case mode == 0:
		if mode = uint64(one >> 2); one&2 == 0 {
			reads[0] = Port{zero | one&1<<5, true}
		}
	case zero > one:
		reads[0], reads[1] = Port{63 - zero, true}, Port{63 - one, true}
	default:
		reads[0], reads[1] = Port{zero, true}, Port{one, true}
	}

	two, three := Port{uint8(port2Field.Get(block)), true}, Port{uint8(port3Field.Get(block)), true}
	if first {
		mode = mode&7 | mode>>3<<4
	} else if two == three {
		mode += 16
	}
	if first && mode >= 16 && two != three {
		return reads, writes, errors.New("the first tuple's idle port must repeat the other")
	}
	switch mode {
	case firstIdleMode, portModes[0]:
	case portModes[readsPort2]:
		reads[2] = two
	case portModes[writesFMA]:
		writes[FMA] = three
	case portModes[writesADD]:
		writes[ADD] = three
	case portModes[readsPort2|writesFMA]:
		reads[2], writes[FMA] = two, three
	case portModes[readsPort2|writesADD]:
		reads[2], writes[ADD] = two, three
	case portModes[writesFMA|writesADD]:
		writes = [2]Port{two, three}
	default:
		err = errors.New("the mode of the register ports is not known")
	}
	return reads, writes, err
}
