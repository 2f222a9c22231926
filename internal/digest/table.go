package digest

import (
	"bytes"
	"crypto/md5"
	"crypto/sha256"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	jarsync "jarfs/sync"
)

const (
	tableName  = "local-digests-1"
	recordSize = 32
	bucketSize = 16 * recordSize
	buckets    = 4096 // 65,536 records in 2 MiB
)

type key [sha256.Size]byte

// A table is a hash table in a file of bounded size. A bucket has its newest record first, and drops its oldest.
//
// A record is a digest and a hash of that digest with its key. So one that is torn or damaged belongs
// to no key, and processes need no lock: at worst one loses what another has just put.
type table struct {
	file    *os.File
	putting sync.Mutex
}

// openTable returns nil if it can't.
func openTable(dir string) *table {
	if dir == "" || os.MkdirAll(dir, 0o700) != nil {
		return nil
	}
	file, err := os.OpenFile(filepath.Join(dir, tableName), os.O_RDWR|os.O_CREATE|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return nil
	}
	return &table{file: file}
}

func (k key) offset() int64 { return int64(binary.LittleEndian.Uint32(k[:])%buckets) * bucketSize }

func (k key) record(sum jarsync.Digest) []byte {
	proof := sha256.Sum256(append(k[:], sum[:]...))
	return append(sum[:], proof[:recordSize-len(sum)]...)
}

func (t *table) bucket(k key) []byte {
	bucket := make([]byte, bucketSize)
	n, _ := t.file.ReadAt(bucket, k.offset()) // what can't be read is not remembered
	return bucket[:n-n%recordSize]
}

func (t *table) get(k key) (jarsync.Digest, bool) {
	for record := range slices.Chunk(t.bucket(k), recordSize) {
		if sum := jarsync.Digest(record[:md5.Size]); bytes.Equal(record, k.record(sum)) {
			return sum, true
		}
	}
	return jarsync.Digest{}, false
}

func (t *table) put(k key, sum jarsync.Digest) {
	t.putting.Lock()
	defer t.putting.Unlock()
	bucket := append(k.record(sum), t.bucket(k)...)
	_, _ = t.file.WriteAt(bucket[:min(len(bucket), bucketSize)], k.offset()) // it is only a cache
}
