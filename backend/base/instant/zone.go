package instant

import (
	"sync"
	"time"
	_ "time/tzdata" // Windows and minimal containers have no zone database.
)

// locationCache maps a zone name to its *time.Location, so that a beat does not read the zone database.
var locationCache sync.Map

// LoadZone returns the location of an IANA zone name, or UTC if name is invalid.
func LoadZone(name string) *time.Location {
	if cached, ok := locationCache.Load(name); ok {
		return cached.(*time.Location)
	}
	location, err := time.LoadLocation(name)
	if err != nil {
		return time.UTC
	}
	locationCache.Store(name, location)
	return location
}
