-- For check_ardour.py. Makes a project with Quietude on a stereo track or, if it exists, reopens it. Then saves it.

local folder = os.getenv("PROJECT_FOLDER")
AudioEngine:set_backend("None (Dummy)", "", "")

if io.open(folder .. "/project.ardour") then
  load_session(folder, "project")
else
  create_session(folder, "project", 48000)
  local order = ARDOUR.PresentationInfo.max_order
  local track = Session:new_audio_track(2, 2, nil, 1, "Dialogue", order, ARDOUR.TrackMode.Normal, false):front()
  local plugin = ARDOUR.LuaAPI.new_plugin(Session, "Quietude", ARDOUR.PluginType.VST3, "")
  assert(not plugin:isnil(), "Ardour did not find the VST3")
  track:add_processor_by_index(plugin, 0, nil, true)
  -- The third parameter is Reduction.
  ARDOUR.LuaAPI.set_processor_param(plugin, 2, tonumber(os.getenv("REDUCTION_DB")))
end

-- A parameter reaches the plugin, and so its state, with the next block of audio.
ARDOUR.LuaAPI.usleep(1000000)
assert(Session:save_state("", false, false, false, false, false) == 0, "the project was not saved")
print("saved with " .. Session:route_by_name("Dialogue"):nth_plugin(0):name())
close_session()
quit()
