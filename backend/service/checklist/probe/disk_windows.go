package probe

import "golang.org/x/sys/windows"

// readDiskSpace returns the space that the current user has on the volume that contains path.
func readDiskSpace(path string) (freeBytes, totalBytes uint64, err error) {
	widePath, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return 0, 0, err
	}
	err = windows.GetDiskFreeSpaceEx(widePath, &freeBytes, &totalBytes, nil)
	return freeBytes, totalBytes, err
}
