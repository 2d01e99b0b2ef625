package evidence

import (
	"hash/crc32"
	"strings"
	"unicode/utf8"
)

// These values control chunk boundaries. A change invalidates all stored ChunkHashes.
const (
	minChunkBytes     = 64
	averageChunkBytes = 400
	maxChunkBytes     = 1024
)

// ChunkHashes identifies the chunks of a long text, so that a later excerpt can prefer new chunks.
type ChunkHashes []uint32

// textChunk is the byte range [start, end) of a text.
type textChunk struct {
	start, end int
	hash       uint32
}

// NeedsChunkHashes reports whether RenderExcerpt returns hashes for snapshot. The threshold is half
// of MaxExcerptBytes, so that hashes are already stored when a growing text first needs an excerpt.
func NeedsChunkHashes(snapshot Snapshot) bool { return len(snapshot.Text) > MaxExcerptBytes/2 }

// splitIntoChunks uses content-defined chunking on lines, so that an insertion changes only the
// chunk that contains it.
func splitIntoChunks(text string) (chunks []textChunk) {
	chunkStart, offset := 0, 0
	endChunk := func() {
		chunks = append(chunks, textChunk{start: chunkStart, end: offset, hash: crc32.ChecksumIEEE([]byte(text[chunkStart:offset]))})
		chunkStart = offset
	}
	for line := range strings.Lines(text) {
		lineEnd := offset + len(line)
		for lineEnd-offset > maxChunkBytes {
			offset += maxChunkBytes
			for !utf8.RuneStart(text[offset]) {
				offset--
			}
			endChunk()
		}
		offset = lineEnd
		chunkBytes := offset - chunkStart
		if chunkBytes >= maxChunkBytes || chunkBytes >= minChunkBytes && isBoundaryLine(line) {
			endChunk()
		}
	}
	if offset > chunkStart {
		endChunk()
	}
	return chunks
}

// isBoundaryLine selects lines by hash, with a probability of about len(line)/averageChunkBytes.
func isBoundaryLine(line string) bool {
	return int(crc32.ChecksumIEEE([]byte(line))%(averageChunkBytes+1)) < len(line)
}
