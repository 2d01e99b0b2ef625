package transcript_test

import (
	"testing"

	"systole/backend/integration/transcript"
	"systole/backend/integration/transcript/transcripttest"
)

func BenchmarkRead(b *testing.B) {
	for _, kind := range sourceKinds {
		b.Run(kind, func(b *testing.B) {
			root := b.TempDir()
			stats, err := transcripttest.Generate(root, kind, 100<<20, 1)
			requireNoError(b, err)
			source, _ := transcript.Open(kind, root, nil)
			transcripts, _ := source.Scan()
			b.SetBytes(stats.Bytes)
			for b.Loop() {
				for _, file := range transcripts {
					_, err := source.Read(b.Context(), file, transcript.Cursor{}, func(transcript.Message) error { return nil })
					requireNoError(b, err)
				}
			}
		})
	}
}
