package jar

import (
	"crypto/sha256"
	"encoding/asn1"
	"path"
	"slices"
	"strings"
)

// IsSignatureBlock reports whether a file of that name in META-INF holds a signer's certificates.
func IsSignatureBlock(base string) bool {
	return slices.Contains([]string{".RSA", ".DSA", ".EC"}, strings.ToUpper(path.Ext(base)))
}

// Signers returns a text that is the same for jars with the same certificates, and "" for one that
// is not signed. It does not verify anything.
func (a *Archive) Signers() (string, error) {
	const maxBlock = 1 << 20
	var signers []string
	for dir := range a.Dirs() {
		if a.IsDir() || !strings.EqualFold(dir.Path(), "META-INF") {
			continue
		}
		for e := range dir.Entries() {
			if !IsSignatureBlock(e.Base()) || e.Size() > maxBlock {
				continue
			}
			block, err := e.ReadAll()
			if err != nil {
				return "", err
			}
			sum := sha256.Sum256(certificates(block))
			signers = append(signers, string(sum[:]))
		}
	}
	slices.Sort(signers)
	return strings.Join(signers, ""), nil
}

// certificates returns that part of a PKCS #7 block, or the whole of one that is not DER.
func certificates(block []byte) []byte {
	var message struct {
		Type   asn1.ObjectIdentifier
		Signed struct {
			Version                        int
			Digests, Content, Certificates asn1.RawValue
		} `asn1:"explicit,tag:0"`
	}
	if _, err := asn1.Unmarshal(block, &message); err != nil {
		return block
	}
	return message.Signed.Certificates.Bytes
}
