package tray

import (
	"embed"
	"runtime"

	"fyne.io/systray"
)

// icons are drawn by build/package/icons.sh.
//
//go:embed icons
var icons embed.FS

func (l look) icon() []byte {
	format := ".png"
	if runtime.GOOS == "windows" {
		format = ".ico"
	}
	data, _ := icons.ReadFile("icons/" + [...]string{"beating", "attention", "paused", "stopped"}[l] + format)
	return data
}

type menu struct {
	state, open, beat, pause, quit *systray.MenuItem
	clicks                         chan *systray.MenuItem
	drawn                          view
}

func newMenu(hasWindow bool) *menu {
	if runtime.GOOS != "darwin" { // There the title is written out beside the icon.
		systray.SetTitle("Systole")
	}
	systray.SetIcon(stopped.icon())
	m := &menu{state: systray.AddMenuItem("Systole", ""), clicks: make(chan *systray.MenuItem, 4)}
	m.state.Disable()
	systray.AddSeparator()
	m.open, m.beat, m.pause = m.add(), m.add(), m.add()
	systray.AddSeparator()
	m.quit = m.add()
	if !hasWindow {
		m.open.Remove()
	}
	return m
}

// add gives an item a listener of its own, because the library drops a click that nobody is waiting for.
func (m *menu) add() *systray.MenuItem {
	item := systray.AddMenuItem("", "")
	go func() {
		for range item.ClickedCh {
			m.clicks <- item
		}
	}()
	return item
}

func (m *menu) draw(v view) {
	if v == m.drawn {
		return
	}
	m.drawn = v
	pause := v.Sprintf("Pause for an hour", "暂停一小时")
	if v.paused {
		pause = v.Sprintf("Resume", "恢复")
	}
	m.open.SetTitle(v.Sprintf("Open Systole", "打开 Systole"))
	m.beat.SetTitle(v.Sprintf("Beat now", "立即心跳"))
	m.pause.SetTitle(pause)
	m.quit.SetTitle(v.Sprintf("Quit", "退出"))
	for _, item := range []*systray.MenuItem{m.beat, m.pause} {
		if v.canBeat {
			item.Enable()
		} else {
			item.Disable()
		}
	}
	m.state.SetTitle(v.state)
	systray.SetTooltip("Systole: " + v.state)
	systray.SetIcon(v.look.icon())
}
