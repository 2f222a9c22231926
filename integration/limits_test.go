package integration

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"jarfs/internal/jartest"
	"jarfs/resolve/jar"
)

// buildPlain makes a binary without the race detector, whose shadow memory would pass any cap.
var buildPlain = sync.OnceValue(func() error {
	if out, err := exec.Command("go", "build", "-o", built+"/plain/jarfs", "../cmd/jarfs").CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return nil
})

// capped returns a script whose jarfs the kernel ends, past that much memory or half a minute of processor time.
func (s *site) capped(mebibytes int, script string) string {
	s.Helper()
	s.must(buildPlain())
	return fmt.Sprintf("jarfs() { (ulimit -d %d -t 30 -s 1024; GOMAXPROCS=2 exec %s/plain/jarfs \"$@\"); }\n%s", mebibytes<<10, built, script)
}

// jarOfNames writes a jar whose directory has n records for one empty entry. Its end record claims count.
func (s *site) jarOfNames(path string, n int, count uint64, name func(i int) string) {
	s.Helper()
	le := binary.LittleEndian
	content := append([]byte("PK\x03\x04"), make([]byte, 26)...)
	start, header := len(content), append([]byte("PK\x01\x02"), make([]byte, 42)...)
	for i := range n {
		name := name(i)
		le.PutUint16(header[28:], uint16(len(name)))
		content = append(append(content, header...), name...)
	}
	jartest.Write(s, s.path(path), append(content, zip64End(uint64(start), uint64(len(content)-start), count)...))
}

func zip64End(start, size, count uint64) []byte {
	le := binary.LittleEndian
	end := append(le.AppendUint64([]byte("PK\x06\x06"), 44), make([]byte, 12)...)
	for _, value := range []uint64{count, count, size, start} {
		end = le.AppendUint64(end, value)
	}
	end = le.AppendUint32(le.AppendUint64(append(end, "PK\x06\x07\x00\x00\x00\x00"...), start+size), 1)
	return append(end, "PK\x05\x06\x00\x00\x00\x00"+strings.Repeat("\xff", 12)+"\x00\x00"...)
}

// claim writes a sparse jar with only an end record.
func (s *site) claim(path string, size, count uint64) {
	s.Helper()
	file, err := os.Create(s.path(path))
	s.must(err)
	_, err = file.WriteAt(zip64End(0, size, count), int64(size))
	s.must(err)
	s.must(file.Close())
}

func manifestOf(name, value string) string {
	return string(jar.Manifest{Main: jar.Section{{Name: name, Value: value}}}.Bytes())
}

func TestPastALimitTheRefusalNamesIt(t *testing.T) {
	s := newSite(t)
	s.claim("entries.jar", 46*2_000_001, 2_000_001)
	s.jarOfNames("lying.jar", 2_000_001, 1, func(int) string { return "d/" })
	s.claim("directory.jar", 512<<20+1, 1)
	s.jarOfNames("dirs.jar", 2526, 2526, func(i int) string { return fmt.Sprint(i, strings.Repeat("/d", 99)) })
	s.jar("long.jar", strings.Repeat(strings.Repeat("n", 1023)+"/", 4)+"n", "")
	s.jar("deep.jar", strings.Repeat("d/", 100)+"v", "")
	s.jar("manifest.jar", jar.ManifestName, strings.Repeat("\n", 16_000_001))
	s.jar("headers.jar", jar.ManifestName, strings.Repeat("A: \n", 3_000_000))
	s.jar("links.jar", jar.ManifestName, manifestOf("Class-Path", strings.Repeat("a ", 7_000_000)))
	s.jar("index.jar", "META-INF/INDEX.LIST", strings.Repeat(".jar\n", 3_000_000))
	s.jar("names-deep.jar", jar.ManifestName, manifestOf("Class-Path", "deep.jar"))
	for i := range 102 {
		s.jar(fmt.Sprintf("chain/%d.jar", i), jar.ManifestName, manifestOf("Class-Path", fmt.Sprintf("%d.jar", i+1)), "v", "")
	}
	one := jartest.Stored("v", jartest.Noise(0, 64<<10))
	start, end := bytes.LastIndex(one, []byte("PK\x01\x02")), bytes.LastIndex(one, []byte("PK\x05\x06"))
	jartest.Write(t, s.path("overlap.jar"), slices.Concat(one[:start], bytes.Repeat(one[start:end], 20), zip64End(uint64(start), uint64(20*(end-start)), 20)))
	s.sh(`mkdir -p loose/0; touch loose/0/{1..710}`)
	for i := range 710 {
		s.must(os.Symlink("0", s.path(fmt.Sprint("loose/", i+1))))
	}
	jartest.Write(t, s.path("many.txt"), []byte(strings.Repeat("/a,", 100_001)))
	jartest.Write(t, s.path("long.txt"), []byte(strings.Repeat("a/", 8_000_000)))
	jartest.Write(t, s.path("self.txt"), []byte("@self.txt"))

	for classPath, limit := range map[string]string{
		"entries.jar":    "2000000 entries; split it",
		"lying.jar":      "2000000 entries; split it",
		"directory.jar":  "512 MiB; split the jar",
		"dirs.jar":       "250000 directories; split it",
		"long.jar":       "4096 bytes and 100 levels; remove or rename",
		"deep.jar":       "4096 bytes and 100 levels; remove or rename",
		"names-deep.jar": "4096 bytes and 100 levels; remove or rename",
		"manifest.jar":   "limit of 16000000 bytes",
		"headers.jar":    "10000 headers",
		"links.jar":      "Class-Path may have 50000 entries",
		"index.jar":      "Class-Path may have 50000 entries",
		"chain/0.jar":    "through 100 manifests",
		"overlap.jar":    "overlap to 16 times its size",
		"loose":          "500000 files; name the directory",
		"@/dev/zero":     "limit of 16 MiB for an @FILE",
		"@many.txt":      "limit of 100000 entries",
		"@long.txt":      "limit of 16384 bytes for an entry",
		"@self.txt":      "an @FILE can't name another",
	} {
		s.refused(s.capped(384, "jarfs mount mnt --parent "+classPath), limit)
	}
	s.sh(s.capped(384, "jarfs which --parent chain/1.jar v"))
	s.refused(s.capped(384, "jarfs push deep.jar"), "100 levels")
	s.refused(s.capped(1, "jarfs which --parent chain/1.jar v"), "") // so the cap holds here

	s.mountBase("")
	s.refused("cp deep.jar mnt/", "Invalid argument")
	s.wantFailure("deep.jar", "100 levels")
}

func TestTheLayersHaveALimitInAll(t *testing.T) {
	s := newSite(t)
	// Directories count as files do, and take far fewer bytes to write.
	s.jarOfNames("a.jar", 2500, 2500, func(i int) string { return fmt.Sprint(i, strings.Repeat("/d", 99)) })
	s.sh("mkdir lib; for i in {1..200}; do ln a.jar lib/$i.jar; done")
	s.refused(s.capped(768, "jarfs mount mnt --parent 'lib/*'"), "10000000 files and directories in all")
}

// Each would take minutes or gigabytes if its cost grew with the square of its size, or with what it claims.
func TestBelowTheLimitsTheCostIsLinear(t *testing.T) {
	s := newSite(t)
	const wide = 240_000
	s.jarOfNames("wide.jar", wide, wide, func(i int) string { return fmt.Sprintf("w/b%06d/v", wide-i) })
	s.jarOfNames("wider.jar", wide, wide, func(i int) string { return fmt.Sprintf("w/a%06d/v", wide-i) })
	s.jarOfNames("equal.jar", 500_000, 500_000, func(int) string { return "same" })
	longest := strings.Repeat(strings.Repeat("n", 39)+"/", 99) + strings.Repeat("n", 136)
	for _, name := range []string{"a", "b"} {
		files := []string{
			longest, name,
			"reference.conf", strings.Repeat("# no include here\n", 400_000),
			"application.conf", strings.Repeat("a{", 4_000_000),
			"META-INF/plexus/components.xml", strings.Repeat("<a>", 2_000_000),
		}
		for i := range 5000 {
			files = append(files, fmt.Sprint(i, ".conf"), name)
		}
		s.jar(name+".jar", files...)
		jartest.Write(t, s.path("claims-"+name+".jar"), jartest.Directory(20_000, func(i int) zip.FileHeader {
			return zip.FileHeader{Name: fmt.Sprintf("C%d.class", i), UncompressedSize64: jar.MaxInMemory - uint64(name[0]) + uint64(i%2)<<40}
		}))
	}
	report := s.sh(s.capped(1536, "jarfs conflicts --all --parent '*.jar'"))
	for _, want := range []string{"5001 resources differ", "limit of 5000 levels", "limit of 1024 levels", "20000 classes differ", "may have 16 MiB"} {
		if !strings.Contains(report, want) {
			t.Errorf("the report lacks %q:\n%.2000s", want, report)
		}
	}
}

func TestAnEntryOfGigabytesStreams(t *testing.T) {
	const piece, pieces = 16 << 20, 129 // just over 2 GiB
	s := newSite(t)
	zeros := make([]byte, piece)
	var block, content bytes.Buffer
	deflater, err := flate.NewWriter(&block, flate.BestSpeed)
	s.must(err)
	_, err = deflater.Write(zeros)
	s.must(err)
	s.must(deflater.Flush())
	packed := append(bytes.Repeat(block.Bytes(), pieces), 1, 0, 0, 0xff, 0xff) // and an empty last block
	header := &zip.FileHeader{Name: "zeros", Method: zip.Deflate, CompressedSize64: uint64(len(packed)), UncompressedSize64: piece * pieces}
	for range pieces {
		header.CRC32 = crc32.Update(header.CRC32, crc32.IEEETable, zeros)
	}
	out := zip.NewWriter(&content)
	entry, err := out.CreateRaw(header)
	s.must(err)
	_, err = entry.Write(packed)
	s.must(err)
	s.must(out.Close())
	jartest.Write(t, s.path("big.jar"), content.Bytes())

	s.sh(s.capped(384, "jarfs mount mnt --parent big.jar"))
	s.want(fmt.Sprintf("cmp -n %d mnt/zeros /dev/zero; stat -c %%s mnt/zeros", piece*pieces), fmt.Sprint(piece*pieces))
}

func TestAFileOverTheStagedSizeIsRefusedAtOnce(t *testing.T) {
	s := newSite(t)
	s.jar("base.jar", "p/base", "base")
	s.jar("app.jar", "v", "old")
	s.sh(s.capped(384, "jarfs mount mnt --parent base.jar --library lib; cp app.jar mnt/"))
	for _, name := range []string{"app.jar", "new.jar"} {
		for _, script := range []string{"truncate -s 17179869185 mnt/%s", "echo | dd of=mnt/%s bs=1 seek=16G conv=notrunc"} {
			s.refused(fmt.Sprintf(script, name), "File too large")
			s.wantFailure(name, "the limit for a staged jar is 16 GiB")
			s.wantStaged("app.jar uploaded")
			s.want("cmp app.jar mnt/app.jar; cmp app.jar lib/app.jar; cat mnt/v", "old")
		}
	}
}
