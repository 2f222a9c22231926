package merge

// services keeps lookup order, as java.util.ServiceLoader does. Repeated providers can stay, since
// it ignores them.
func services(copies [][]byte) []byte {
	var joined []byte
	for _, content := range copies {
		joined = append(joined, content...)
		// Without a line end, two names would fuse, or a comment would swallow the next name.
		if len(content) > 0 && content[len(content)-1] != '\n' {
			joined = append(joined, '\n')
		}
	}
	return joined
}
