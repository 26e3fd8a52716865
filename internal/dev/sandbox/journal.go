package sandbox

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
)

// journal is the state file.
//
// A provider that forgot a charge when it restarted would hide the very faults
// that it is there to find. So each operation is appended, with its events and
// its stored reply, as one line of JSON before it is answered. A line cut short
// was never answered, and is dropped. There is no fsync: the file outlives a
// killed process, not a power cut.
type journal struct {
	file    *os.File // nil: memory only
	unsaved []entry
}

func (j *journal) open(path string, apply func(entry)) error {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	end, err := replay(file, apply)
	if err == nil {
		err = file.Truncate(end)
	}
	if err == nil {
		_, err = file.Seek(end, io.SeekStart)
	}
	if err != nil {
		return errors.Join(err, file.Close())
	}
	j.file = file
	return nil
}

// replay applies every whole line, and returns the offset where they end.
func replay(file io.Reader, apply func(entry)) (end int64, err error) {
	lines := bufio.NewReader(file)
	for number := 1; ; number++ {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) && couldBeTorn(line) {
			return end, nil
		}
		var entries []entry
		if err == nil {
			err = json.Unmarshal(line, &entries)
		}
		if err != nil {
			return 0, fmt.Errorf("line %d is not a sandbox record: %w", number, err)
		}
		for _, e := range entries {
			apply(e)
		}
		end += int64(len(line))
	}
}

// couldBeTorn keeps some other file, named by mistake, from being truncated.
func couldBeTorn(tail []byte) bool {
	start := []byte(`[{"`)
	return bytes.HasPrefix(tail, start) || bytes.HasPrefix(start, tail)
}

func (j *journal) add(e entry) {
	if j.file != nil {
		j.unsaved = append(j.unsaved, e)
	}
}

func (j *journal) commit() error {
	if len(j.unsaved) == 0 {
		return nil
	}
	err := json.NewEncoder(j.file).Encode(j.unsaved)
	j.unsaved = j.unsaved[:0]
	return err
}

func (j *journal) close() error {
	file := j.file
	if file == nil {
		return nil
	}
	j.file = nil
	return file.Close()
}
