-- Makes mpv save what its window shows of the first frame, and quit.
mp.register_event("playback-restart", function()
    local saved = mp.commandv("screenshot-to-file", "window.png", "window")
    mp.commandv("quit", saved and 0 or 1)
end)
