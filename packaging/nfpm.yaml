# scripts/dist runs nfpm in a directory whose root/ is what `make install PREFIX=/usr` makes.
name: jarfs
arch: ${ARCH}
version: ${VERSION}
version_schema: none
section: utils
maintainer: jarfs
license: Apache-2.0
description: |-
  FUSE filesystem that shows JVM class loaders as one directory
  A jar that is copied into it is uploaded to a shared library on HDFS if it differs.
depends: [fuse3]
rpm:
  buildhost: localhost
contents:
  - {src: root/usr, dst: /usr, type: tree}
  - {src: LICENSE, dst: /usr/share/doc/jarfs/copyright, type: symlink, packager: deb}
  - {src: ../site-functions/_jarfs, dst: /usr/share/zsh/vendor-completions/_jarfs, type: symlink, packager: deb}
