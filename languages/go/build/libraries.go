// Package libraries imports what programs may import besides the standard library, so that
// building it fills the bundle's build cache.
package libraries

import (
	_ "github.com/stretchr/testify/assert"
	_ "github.com/stretchr/testify/mock"
	_ "github.com/stretchr/testify/require"
	_ "github.com/stretchr/testify/suite"
)
