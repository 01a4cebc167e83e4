package daemon_test

import (
	"crypto/sha256"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/gofrs/flock"
	bolt "go.etcd.io/bbolt"

	"github.com/shaderd/shaderd/cache"
	"github.com/shaderd/shaderd/internal/clitest"
)

func cacheFile(u *clitest.User) string { return filepath.Join(u.Cache, "cache.db") }

func cacheStats(u *clitest.User, args ...string) (stats cache.Stats) {
	u.Helper()
	u.Must(json.Unmarshal([]byte(u.Run(0, append([]string{"cache", "--json"}, args...)...).Stdout), &stats))
	return stats
}

// A damage harms an open file of some size in place, as a bad disk would under a running daemon.
type damage struct {
	name string
	do   func(file *os.File, size int64, random *rand.Rand)
}

var damages = []damage{
	{"truncated", func(file *os.File, size int64, random *rand.Rand) { _ = file.Truncate(random.Int64N(size/4 + 1)) }},
	{"zeroed pages", func(file *os.File, size int64, random *rand.Rand) {
		for range 16 {
			_, _ = file.WriteAt(make([]byte, 4096), random.Int64N(size/4096+1)*4096)
		}
	}},
	{"flipped bits", func(file *os.File, size int64, random *rand.Rand) {
		for range 200 {
			at, b := random.Int64N(size+1), []byte{0}
			if random.IntN(2) == 0 {
				at = at&^4095 + random.Int64N(64) // a page's header and table
			}
			if _, err := file.ReadAt(b, at); err == nil {
				_, _ = file.WriteAt([]byte{b[0] ^ 1<<random.IntN(8)}, at)
			}
		}
	}},
}

func (d damage) inflict(u *clitest.User, random *rand.Rand) {
	file, err := os.OpenFile(cacheFile(u), os.O_RDWR, 0)
	if err != nil {
		return // it was set aside just now
	}
	defer file.Close()
	info, err := file.Stat()
	u.Must(err)
	d.do(file, info.Size(), random)
}

func TestDamagedCacheGivesTheSameOutputs(t *testing.T) {
	for _, d := range damages {
		t.Run(d.name, func(t *testing.T) {
			u := newUser(t, 50)
			u.Run(0, "build", "--out", "before", "shaders")
			d.inflict(u, rand.New(rand.NewPCG(1, 1)))
			wantText(t, u.Run(0, "build", "--out", "after", "shaders").Stderr, "damaged")
			u.WantOutputs("after", u.Outputs("before"))

			u.Run(1, "cache", "verify")
			wantText(t, u.Run(0, "cache", "verify").Stdout, "all intact")
			u.Run(0, "build", "shaders")
			wantAllHits(u, u.Build(0, "shaders"))
		})
	}
}

func TestCacheKeepsToItsCap(t *testing.T) {
	u := newUser(t, 400)
	u.Run(0, "prewarm", "shaders")
	full := cacheStats(u, "stats")
	const limit = 256 << 10
	lowered := cacheStats(u, "gc", "--cache-size", "256KiB")
	if full.FileBytes < 4*limit || lowered.FileBytes > 2*limit || lowered.Entries == 0 || lowered.Entries >= full.Entries {
		t.Errorf("before: %+v, after: %+v", full, lowered)
	}
	u.Run(0, "build", "shaders")
	u.WantOutputs("shaderd-out", u.CleanOutputs("shaders"))
	if later := cacheStats(u, "stats"); later.MaxBytes != limit || later.Bytes > limit || later.FileBytes > 3*limit {
		t.Errorf("later: %+v", later)
	}
}

func TestNewerCacheIsLeftUnharmed(t *testing.T) {
	u := newUser(t, 2)
	u.Run(0, "build", "shaders")
	db, err := bolt.Open(cacheFile(u), 0, nil)
	u.Must(err)
	version := []byte{0, 0, 0, 99}
	sum := sha256.Sum256(version)
	u.Must(db.Update(func(tx *bolt.Tx) error {
		return tx.Bucket([]byte("meta")).Put([]byte("format"), append(sum[:16], version...))
	}))
	u.Must(db.Close())
	before := u.Read(cacheFile(u))

	wantText(t, u.Run(0, "build", "shaders").Stderr, "format 99 needs a newer shaderd")
	u.Run(2, "cache", "gc")
	u.Run(2, "cache", "verify")
	if u.Read(cacheFile(u)) != before {
		t.Error("the file was changed")
	}
}

func TestPausedLockHolderCostsOnlyHits(t *testing.T) {
	u := newUser(t, 20)
	u.Run(0, "build", "--out", "before", "shaders")
	holder := flock.New(cacheFile(u) + ".lock")
	u.Must(holder.Lock())
	defer holder.Close()
	wantText(t, u.Run(0, "build", "shaders").Stderr, "may be paused")
	u.WantOutputs("shaderd-out", u.Outputs("before"))
}
