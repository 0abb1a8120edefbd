// Package libraries imports what katas may import besides the standard library, so that building
// it fills the bundle's build cache.
package libraries

import (
	_ "github.com/onsi/ginkgo"
	_ "github.com/onsi/ginkgo/extensions/table"
	_ "github.com/onsi/gomega"
	_ "github.com/onsi/gomega/gbytes"
	_ "github.com/onsi/gomega/gstruct"
	_ "github.com/stretchr/testify/assert"
	_ "github.com/stretchr/testify/require"
)
