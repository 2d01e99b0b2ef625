// Package heap returns free heap memory to the operating system while the engine is idle.
package heap

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	sampleInterval = 10 * time.Second
	// idleAllocationBytes is the allocation per sample below which the process counts as idle.
	// The timers' own clock sampling allocates less than this.
	idleAllocationBytes = 64 << 10
)

// ReleaseWhenIdle returns free memory once after each burst of work. It blocks until ctx is cancelled.
func ReleaseWhenIdle(ctx context.Context) {
	ticker := time.NewTicker(sampleInterval)
	defer ticker.Stop()
	var bytesAtLastSample, bytesAtLastRelease uint64
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		allocatedBytes := readAllocatedBytes()
		isIdle := allocatedBytes-bytesAtLastSample < idleAllocationBytes
		hasWorkedSinceRelease := allocatedBytes-bytesAtLastRelease > idleAllocationBytes
		if isIdle && hasWorkedSinceRelease {
			debug.FreeOSMemory()
			allocatedBytes = readAllocatedBytes()
			bytesAtLastRelease = allocatedBytes
		}
		bytesAtLastSample = allocatedBytes
	}
}

// readAllocatedBytes returns the cumulative heap allocation since the process started.
func readAllocatedBytes() uint64 {
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}
