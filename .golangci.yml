version: "2"

run:
  build-tags: [manual]

linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - importas
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usetesting
  settings:
    errcheck:
      exclude-functions:
        # Deferred on files that were only read. A file that was written has its Close checked.
        - (*os.File).Close
        - (io/fs.File).Close
        - (*jarfs/resolve/jar.Archive).Close
        - (*github.com/colinmarc/hdfs/v2.FileReader).Close
        - (*github.com/gofrs/flock.Flock).Close
    forbidigo:
      forbid:
        - pattern: ^any$
          msg: use a concrete type
    nolintlint:
      require-explanation: true
      require-specific: true
    importas:
      # Our fs and sync shadow standard packages.
      no-unaliased: true
      alias:
        - {pkg: jarfs/fs, alias: jarfuse}
        - {pkg: jarfs/sync, alias: jarsync}
        - {pkg: github.com/colinmarc/hdfs/v2$, alias: gohdfs}
    depguard:
      # Imports point one way: cmd/jarfs -> fs -> internal -> resolve, sync.
      rules:
        resolve:
          files: ["${base-path}/resolve/**", "!$test"]
          list-mode: lax
          deny: [{pkg: jarfs/}, {pkg: bazil.org/fuse}]
          allow: [jarfs/resolve]
        sync:
          files: ["${base-path}/sync/**", "!${base-path}/sync/storetest/**", "!$test"]
          list-mode: lax
          deny: [{pkg: jarfs/}, {pkg: bazil.org/fuse}]
          allow: [jarfs/sync]
        internal:
          files: ["${base-path}/internal/**"]
          list-mode: lax
          deny: [{pkg: jarfs/}, {pkg: bazil.org/fuse}]
          allow: [jarfs/internal, jarfs/resolve, jarfs/sync]
        fs:
          files: ["${base-path}/fs/**", "${base-path}/cmd/**"]
          list-mode: lax
          deny: [{pkg: jarfs/integration}]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [jarfs]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
