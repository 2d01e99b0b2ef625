package transcript

import (
	"bytes"
	"context"
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"
)

const (
	// readBufferBytes fits in the CPU cache. Longer lines are accumulated in an overflowBuffer.
	readBufferBytes = 256 << 10
	// recordPrefixBytes is the length of the prefix that identifies a record and its type.
	recordPrefixBytes = 1 << 10
	// maxLineBytes is the size limit of a record with its line terminator.
	maxLineBytes = MaxRecordBytes + int64(len("\r\n"))
)

func computeChecksum(record []byte) uint32 {
	return crc32.ChecksumIEEE(record[:min(len(record), recordPrefixBytes)])
}

// isValidIn reports whether file still contains the last record read at p.
func (p position) isValidIn(file io.ReaderAt) bool {
	if p.End <= p.Start {
		return false
	}
	prefix := make([]byte, min(p.End-p.Start, recordPrefixBytes))
	if _, err := file.ReadAt(prefix, p.Start); err != nil {
		return false
	}
	lastByte := make([]byte, 1)
	if _, err := file.ReadAt(lastByte, p.End-1); err != nil {
		return false
	}
	return computeChecksum(prefix) == p.Checksum && bytes.ContainsAny(lastByte, "}\r\n")
}

// borrowString converts data without copying. The result is invalid after the next write to data.
func borrowString(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// overflowBuffer accumulates a line that is longer than the read buffer.
type overflowBuffer struct {
	data []byte
	// lineBytes is the length of the line so far, including discarded bytes. It is 0 if there is no line.
	lineBytes int64
	// isDiscarding means that the line is ignorable or over maxLineBytes, so only its length is tracked.
	isDiscarding bool
}

func (b *overflowBuffer) appendChunk(chunk []byte, isIgnorable func(string) bool) {
	isFirstChunk := b.lineBytes == 0
	b.lineBytes += int64(len(chunk))
	if isFirstChunk {
		b.data = append(b.data[:0], chunk...)
		b.isDiscarding = isIgnorable(borrowString(chunk))
		return
	}
	if b.isDiscarding || b.lineBytes > maxLineBytes {
		b.isDiscarding = true
		return
	}
	if len(b.data)+len(chunk) > cap(b.data) {
		// Doubling the capacity creates less garbage than append's smaller growth factor.
		b.data = slices.Grow(b.data, max(len(b.data), len(chunk)))
	}
	b.data = append(b.data, chunk...)
}

// readLines passes each complete line of input to r.
func (s *directorySource) readLines(ctx context.Context, r *reader, input io.Reader) (ReadResult, error) {
	if s.readBuffer == nil {
		s.readBuffer = make([]byte, readBufferBytes)
	}
	overflow := &s.overflow
	overflow.lineBytes = 0
	bufferedCount := 0
	for {
		readCount, readErr := input.Read(s.readBuffer[bufferedCount:])
		remainder := r.processLines(s.readBuffer[:bufferedCount+readCount], bufferedCount, overflow)
		if err := errors.Join(r.yieldErr, ctx.Err()); err != nil {
			return r.ReadResult, err
		}
		if len(remainder) == readBufferBytes || overflow.lineBytes > 0 {
			overflow.appendChunk(remainder, r.format.isIgnorable)
			remainder = nil
		}
		if errors.Is(readErr, io.EOF) {
			r.processUnterminatedLine(remainder, overflow)
			return r.finishRead()
		}
		if readErr != nil {
			return r.ReadResult, readErr
		}
		bufferedCount = copy(s.readBuffer, remainder)
	}
}

// processLines processes the complete lines in data and returns the bytes after them.
// data[:searchOffset] must contain no newline.
func (r *reader) processLines(data []byte, searchOffset int, overflow *overflowBuffer) []byte {
	for r.yieldErr == nil {
		newlineIndex := bytes.IndexByte(data[searchOffset:], '\n')
		if newlineIndex < 0 {
			break
		}
		line := data[:searchOffset+newlineIndex+1]
		data = data[len(line):]
		searchOffset = 0
		if overflow.lineBytes > 0 {
			r.completeOverflowLine(line, overflow)
			continue
		}
		r.advancePosition(line, int64(len(line)))
		r.processRecord(line)
	}
	return data
}

func (r *reader) completeOverflowLine(lastChunk []byte, overflow *overflowBuffer) {
	overflow.appendChunk(lastChunk, r.format.isIgnorable)
	r.advancePosition(overflow.data, overflow.lineBytes)
	if overflow.lineBytes > maxLineBytes {
		r.reportOversizedRecord()
	} else if !overflow.isDiscarding {
		r.processRecord(overflow.data)
	}
	overflow.lineBytes = 0
}

// processUnterminatedLine handles the bytes after the last newline. In an active transcript they may
// be a partial write, so they are consumed only if they are complete.
func (r *reader) processUnterminatedLine(line []byte, overflow *overflowBuffer) {
	if overflow.lineBytes > MaxRecordBytes {
		r.Cursor.Position.Line++
		r.reportOversizedRecord()
		r.Cursor.Position.Line--
		return
	}
	if overflow.lineBytes > 0 {
		if overflow.isDiscarding {
			return
		}
		line = overflow.data
	}
	if len(line) == 0 {
		return
	}
	record := trimLine(line)
	isComplete := r.transcript.State != StateActive || gjson.Valid(record) || strings.Contains(record, "\r")
	if !isComplete {
		return
	}
	r.advancePosition(line, int64(len(line)))
	r.processRecord(line)
	r.Cursor.Position.Line-- // The line is counted when its newline is read.
}

// advancePosition moves the cursor past a line of lineBytes that starts with linePrefix.
func (r *reader) advancePosition(linePrefix []byte, lineBytes int64) {
	previous := r.Cursor.Position
	r.Cursor.Position = position{Start: previous.End, End: previous.End + lineBytes, Line: previous.Line + 1, Checksum: computeChecksum(linePrefix)}
}
