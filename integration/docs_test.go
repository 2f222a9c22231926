package integration

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

func readPage(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// codeIn returns the lines of a page's blocks in that language.
func codeIn(t *testing.T, path, language string) (lines []string) {
	t.Helper()
	for _, block := range fenced.FindAllStringSubmatch(readPage(t, path), -1) {
		if block[1] == language {
			lines = append(lines, strings.Split(strings.TrimSpace(block[2]), "\n")...)
		}
	}
	if lines == nil {
		t.Fatalf("%s has no %s block", path, language)
	}
	return lines
}

// anchorsIn names the headings as GitHub does.
func anchorsIn(page string) (anchors []string) {
	dropped := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
		anchors = append(anchors, strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return anchors
}

func TestEveryLinkInTheDocsResolves(t *testing.T) {
	docs, _ := filepath.Glob("../docs/*.md") // the pattern is sound
	for _, path := range docs {
		if name := strings.TrimPrefix(path, "../"); !strings.Contains(readPage(t, "../README.md"), "]("+name+")") {
			t.Errorf("the README does not lead to %s", name)
		}
	}
	code, link := regexp.MustCompile("`[^`\n]*`"), regexp.MustCompile(`\]\(([^):]+)\)`)
	for _, path := range append(docs, "../README.md", "../CHANGELOG.md") {
		prose := code.ReplaceAllString(fenced.ReplaceAllString(readPage(t, path), ""), "")
		for _, match := range link.FindAllStringSubmatch(prose, -1) {
			file, anchor, _ := strings.Cut(match[1], "#")
			target := path
			if file != "" {
				target = filepath.Join(filepath.Dir(path), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s: %v", path, match[1], err)
			} else if anchor != "" && !slices.Contains(anchorsIn(readPage(t, target)), anchor) {
				t.Errorf("%s links to %s, and there is no such heading", path, match[1])
			}
		}
	}
}
