//go:build unix

package probe

import "golang.org/x/sys/unix"

// readDiskSpace returns the space of the file system that contains path. Like df, it excludes the blocks that are
// reserved for root.
func readDiskSpace(path string) (freeBytes, totalBytes uint64, err error) {
	var stats unix.Statfs_t
	if err := unix.Statfs(path, &stats); err != nil {
		return 0, 0, err
	}
	blockSize := uint64(stats.Bsize)
	usedBlocks := stats.Blocks - stats.Bfree
	return stats.Bavail * blockSize, (usedBlocks + stats.Bavail) * blockSize, nil
}
