package workspace

import (
	"fmt"
	"syscall"
)

// maxStaged bounds a file that is copied in. One seek makes a file of any length, and all of it would be hashed.
const maxStaged = 16 << 30

var errTooBig = fmt.Errorf("%w: the limit for a staged jar is %d GiB; split it, or use --child and 'jarfs push'", syscall.EFBIG, maxStaged>>30)
