local kit = require "spec.kit"

-- It carries state. The first task to reach frame 7 kills itself.
local GRAPH = [[
  local weft = require "weft"
  return weft.graph { size = { 8, 8 }, pacing = { frames_in_flight = 1 }, params = { label = "" }, build = function(g, p)
    local sum = g:image "sum"
    g:filter("add", {
      to = sum,
      bind = { before = sum.previous, step = #p.label / 500 },
      shader = weft.glsl "uniform sampler2D before; uniform float step; vec4 shade(vec2 uv) { return texture(before, uv) + step; }",
      on_complete = function(info)
        if info.frame == 7 and os.getenv "SLURM_JOB_ID" and os.remove "doomed" then io.popen("kill -KILL $PPID"):close() end
      end,
    })
    g:output("sum", sum)
  end }
]]
local LABEL = [[--set 'label=it'\''s "$(touch hacked)" `touch hacked`']]
local OUT = [[--out '%s $(touch hacked) '\''x/####.png']]

local CLUSTER = [[
  set -e
  state=$1 user=$(id -un) host=$(hostname -s)
  head -c 128 /dev/urandom >"$state/key" && chmod 600 "$state/key"
  munged -f --socket="$state/munge" --key-file="$state/key" --pid-file="$state/munged.pid" \
    --log-file="$state/munged.log" --seed-file="$state/seed"
  cat >"$state/slurm.conf" <<END
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$2
SlurmdPort=$(($2 + 1))
SlurmUser=$user
SlurmdUser=$user
AuthInfo=socket=$state/munge
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
StateSaveLocation=$state/saved
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
SlurmctldLogFile=$state/slurmctld.log
SlurmdLogFile=$state/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=127.0.0.1 CPUs=4 State=IDLE
PartitionName=render Nodes=$host
END
  export SLURM_CONF=$state/slurm.conf
  slurmctld && slurmd
]]

describe("weft farm", function()
  local function prepared()
    local folder = kit.folder()
    folder:write("graph.lua", GRAPH)
    assert.equal(0, (folder:shell(("weft run . --frames 3-11 %s %s"):format(LABEL, OUT:format "local"))))
    return folder
  end
  local FARM = ("weft farm . --frames 3-11 --chunk 3 %s %s "):format(LABEL, OUT:format "farm")
  local COMPARE = "diff -r local* farm\\ * && test ! -e hacked"
  local has_slurm = kit.shell "PATH=$PATH:/usr/sbin; command -v slurmctld && command -v slurmd && command -v munged"
    == 0

  it("prints a script for the unfinished frames, in which the user's words stay text", function()
    local folder <close> = prepared()
    local status, script = folder:shell(FARM .. "--print --partition gpu --gpus a100:2 | tee job.sh")
    assert.equal(0, status)
    assert.matches("#SBATCH --array=0-2\n#SBATCH --partition=gpu\n#SBATCH --gpus=a100:2\n", script, 1, true)
    assert.equal(0, (folder:shell "sh job.sh 1"))
    assert.matches(
      "0) frames=3-5 ;;\n1) frames=9-11 ;;\n*)",
      select(2, folder:shell(FARM .. "--print")),
      1,
      true
    )
    assert.equal(0, (folder:shell("sh job.sh 0 && SLURM_ARRAY_TASK_ID=2 sh job.sh && " .. COMPARE)))
    assert.equal(2, (folder:shell(FARM .. "--partition 'a\nb'")))
    assert.equal(2, (folder:shell "weft farm . --frames 9 --out movie.y4m"))
  end)

  it("bounds the run-up with --warmup", function()
    local folder <close> = prepared()
    local script =
      "weft farm . --frames 900-900 --warmup 4 %s --out 'w/#.png' --print | sh -s 0 && cmp w/900.png local*/0004.png"
    assert.equal(0, (folder:shell(script:format(LABEL))))
  end)

  it("says what is missing without Slurm", function()
    local folder <close> = prepared()
    local tools =
      'mkdir bin; for tool in weft lua5.4 realpath sh; do ln -s "$(command -v $tool)" bin; done; PATH=$PWD/bin '
    local status, _, errors = folder:shell(tools .. FARM)
    assert.equal(3, status)
    assert.matches("sbatch.*slurm%-client.*%-%-print", errors)
  end);

  (has_slurm and it or pending)("renders on a real Slurm, retries a killed task, and resumes", function()
    local folder <close>, state = prepared(), select(2, kit.shell "mktemp -d"):match "%S+"
    finally(function()
      kit.shell(("kill $(cat %s/*.pid); sleep 1; rm -rf %s"):format(state, state))
    end)
    folder:write("cluster.sh", CLUSTER)
    folder:write("doomed", "")
    local status, output, errors =
      folder:shell(("PATH=$PATH:/usr/sbin sh cluster.sh %s %d"):format(state, 20000 + os.time() % 5000 * 2))
    assert.equal(0, status, output .. errors)
    local farm = ("SLURM_CONF=%s/slurm.conf timeout 200 %s --partition render"):format(state, FARM)
    status, output, errors = folder:shell(farm)
    assert.equal(0, status, output .. errors)
    assert.matches("Submitted job 1: 9 frames in 3 tasks.*Retrying as job %d+: %d frames? in 1 task", errors)
    assert.equal(0, (folder:shell(COMPARE)))
    status, output, errors = folder:shell("rm farm\\ */0010.png; " .. farm)
    assert.equal(0, status, output .. errors)
    assert.matches("1 frame in 1 task.*8 were there already", errors)
    assert.same({ 0, 0 }, { status, (folder:shell(COMPARE)) })
    assert.matches(
      "sbatch refused.*partition",
      select(3, folder:shell("rm farm\\ */0010.png; " .. farm .. "x"))
    )
  end)
end)
