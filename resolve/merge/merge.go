// Package merge joins the files that libraries read from every jar on a class path.
// A directory holds only one file of a name, so that one must say what all the copies said.
package merge

// A Rule makes one file of several copies, which it gets in lookup order.
type Rule func(copies [][]byte) []byte

// For returns the rule for the files in dir, or nil if the first copy simply wins there.
func For(dir string) Rule {
	if dir == "META-INF/services" {
		return services
	}
	return nil
}
