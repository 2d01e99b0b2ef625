import { useState, type MouseEvent } from 'react';
import { formatDayName, t } from '../../i18n';
import { useMemorySearch, useNote, useNoteDays } from '../../store';
import { Button, EmptyState, Input, Metadata, QueryView } from '../../ui';
import { Calendar } from './Calendar';
import { getMonth } from './month';

export function NoteBrowser() {
  const [selectedDay, setSelectedDay] = useState<string>();
  const [search, setSearch] = useState('');
  const openNote = (day: string) => {
    setSelectedDay(day);
    setSearch('');
  };
  return (
    <QueryView query={useNoteDays()}>
      {(days) => {
        const day = selectedDay ?? days.at(-1)?.day ?? '';
        return (
          <div className="notes">
            <div className="stack compact">
              <Input
                type="search"
                aria-label={t('Search the notes', '搜索笔记')}
                placeholder={t('Search the notes', '搜索笔记')}
                value={search}
                onChange={setSearch}
              />
              <Button icon="book" variant={day === '' ? 'primary' : 'secondary'} onClick={() => openNote('')}>
                MEMORY.md
              </Button>
              <Calendar key={getMonth(day)} days={days} selectedDay={day} onSelect={openNote} />
            </div>
            <div className="card">
              {search.trim() ? (
                <SearchResults text={search} onOpen={openNote} />
              ) : (
                <NoteView day={day} onOpen={openNote} />
              )}
            </div>
          </div>
        );
      }}
    </QueryView>
  );
}

type OpenNoteProps = { onOpen: (day: string) => void };

function NoteView({ day, onOpen }: { day: string } & OpenNoteProps) {
  function handleLinkClick(event: MouseEvent) {
    const link = (event.target as Element).closest('a');
    if (!link) return;
    event.preventDefault();
    if (link.hash.startsWith('#note-')) onOpen(link.hash.slice('#note-'.length));
  }
  return (
    <QueryView query={useNote(day)}>
      {(note) =>
        note.text ? (
          // eslint-disable-next-line no-restricted-syntax -- The engine renders notes without active content.
          <article className="markdown" onClick={handleLinkClick} dangerouslySetInnerHTML={{ __html: note.html }} />
        ) : (
          <EmptyState title={t('Nothing written yet', '还没有内容')}>
            <p>
              {t(
                'Conversations become daily notes, and the notes are refined into MEMORY.md.',
                '对话会整理成每日笔记，笔记再提炼进 MEMORY.md。',
              )}
            </p>
          </EmptyState>
        )
      }
    </QueryView>
  );
}

const SearchResults = ({ text, onOpen }: { text: string } & OpenNoteProps) => (
  <QueryView query={useMemorySearch(text)}>
    {(hits) =>
      hits.length === 0 ? (
        <EmptyState title={t('No matching notes', '没有包含这些词的笔记')} />
      ) : (
        hits.map((hit, i) => (
          <button key={i} className="search-result" onClick={() => onOpen(hit.day)}>
            <Metadata parts={[hit.day ? formatDayName(hit.day) : 'MEMORY.md', hit.heading]} />
            {hit.text}
          </button>
        ))
      )
    }
  </QueryView>
);
