#include "machine/launcher_syntax.h"

const struct launcher_syntax LAUNCHER_SYNTAXES[] = {
    /* Open MPI 4 and 5, and Hydra, which MPICH, Intel MPI and MVAPICH use. They share names, so
     * -s is left out: it has a value only for Intel. */
    {
        .programs = " mpiexec mpirun orterun prterun ",
        .has_colons = true,
        .flags = " allow-run-as-root bind-to-core bind-to-socket bycore bynode byslot "
                 "continuous d debug-daemons debug-daemons-file debug-devel "
                 "disable-auto-cleanup disable-hostname-propagation disable-recovery "
                 "disable-x display-allocation display-devel-allocation display-devel-map "
                 "display-diffable-map display-map display-topo do-not-launch "
                 "do-not-resolve enable-auto-cleanup enable-hostname-propagation "
                 "enable-recovery enable-x envall envnone fwd-mpirun-port genvall genvnone "
                 "get-stack-traces hetero-nodes hybrid-hosts index-argv-by-rank l "
                 "leave-session-attached merge-stderr-to-stdout no-app-prefix no-ready-msg "
                 "nolocal nooversubscribe noprefix novm oversubscribe pernode pmi-port "
                 "preload-binary prepend-rank print-all-exitcodes print-rank-map profile q "
                 "quiet report-bindings report-child-jobs-separately "
                 "report-state-on-timeout set-cwd-to-session-dir set-sid show-progress "
                 "skip-launch-node tag-output timestamp-output use-hwthread-cpus "
                 "use-regexp v verbose xml ",
        .single = " H N add-host add-hostfile am app app-pmix-prefix bind-to bootstrap c "
                  "cartofile cf configfile cpu-list cpu-set cpus-per-proc cpus-per-rank "
                  "default-hostfile demux display envlist errfile-pattern f forward-signals "
                  "genvlist gpu-subdevs-per-proc gpu-support gpus-per-proc host hostfile "
                  "hostlist hosts iface launch-agent launcher launcher-exec localhost "
                  "machinefile map-by max-restarts max-vm-size membind memory-alloc-kinds n "
                  "nameserver np npernode npersocket ompi-server order-nodes "
                  "outfile-pattern output output-filename output-from path perhost "
                  "personality pmix-prefix ppn ppr prefix preload-files prepend-pattern "
                  "pset rank-by rankfile rankmap report-events report-pid report-uri rf rmk "
                  "runtime-options set-env spawn-timeout stdin timeout tmpdir topolib tune "
                  "unset-env usize wd wdir x xml-file xterm ",
        .pairs = " append-env env genv gmca gpmixmca mca pmixmca prepend-env prtemca ",
        .ranks = " c n np ",
        .moves = " path set-cwd-to-session-dir wd wdir ",
        .hides = " app configfile preload-binary ",
        .inert = " V h help info version ",
    },
    /* Slurm. */
    {
        .programs = " srun ",
        .has_letters = true,
        .has_colons = true,
        .runs_elsewhere = true,
        .flags = " E H O Q X Z contiguous disable-status exact hold l label multi-prog "
                 "no-allocate overcommit overlap oversubscribe preserve-env pty quiet "
                 "quit-on-interrupt reboot s spread-job u unbuffered use-min-nodes v "
                 "verbose ",
        .attached = " I K bcast compress exclusive immediate k kill-on-bad-exit nice no-kill "
                    "propagate resv-ports send-libs x11 ",
        .single = " A B C D F G J L M N S T W accel-bind account acctg-freq b bb bbf "
                  "bcast-exclude begin c chdir cluster-constraint clusters comment "
                  "constraint container core-spec cores-per-socket cpu-bind cpu-freq "
                  "cpu_bind cpus-per-gpu cpus-per-task d deadline delay-boot dependency "
                  "distribution e epilog error exclude export extra-node-info gid gpu-bind "
                  "gpu-freq gpus gpus-per-node gpus-per-socket gpus-per-task gres "
                  "gres-flags het-group hint i input job-name jobid licenses m mail-type "
                  "mail-user mcs-label mem mem-bind mem-per-cpu mem-per-gpu mincpus mpi "
                  "msg-timeout n network nodefile nodelist nodes ntasks ntasks-per-core "
                  "ntasks-per-gpu ntasks-per-node ntasks-per-socket o open-mode output p "
                  "partition power prefer priority profile prolog q qos r relative "
                  "reservation signal slurmd-debug sockets-per-node switches t task-epilog "
                  "task-prolog thread-spec threads threads-per-core time time-min tmp uid w "
                  "wait wckey x ",
        .ranks = " n ntasks ",
        .groups = " N nodes ",
        .per_group = " ntasks-per-node ",
        .uncounted = " ntasks-per-core ntasks-per-gpu ntasks-per-socket ",
        .moves = " D chdir ",
        .hides = " bcast container multi-prog ",
        .inert = " V h help test-only usage version ",
    },
    /* Flux. */
    {
        .programs = " flux ",
        .subcommand = "run",
        .has_letters = true,
        .runs_elsewhere = true,
        .flags = " exclusive l label-io u unbuffered v verbose x ",
        .single = " B N S add-file bank begin-time c cores cores-per-task cwd dependency env "
                  "env-file env-remove error flags g gpus-per-node gpus-per-task input "
                  "job-name n nodes ntasks o output q queue requires rlimit setattr setopt "
                  "signal t taskmap tasks-per-core tasks-per-node time-limit urgency "
                  "wait-event ",
        .ranks = " n ntasks ",
        .groups = " N nodes ",
        .per_group = " tasks-per-node ",
        .uncounted = " cores tasks-per-core ",
        .moves = " cwd ",
        .inert = " dry-run h help ",
    },
    /* IBM's Job Step Manager, whose -n counts resource sets. */
    {
        .programs = " jsrun ",
        .has_letters = true,
        .runs_elsewhere = true,
        .flags = " i immediate ",
        .single = " E K M U X a appfile b bind c chdir cpu_per_rs d e env erf_input "
                  "erf_output exit_on_error f g gpu_per_rs h k l latency_priority "
                  "launch_distribution m memory_per_rs n np nrs o p progress r rs_per_host "
                  "rs_per_socket smpiargs stdio_mode stdio_stderr stdio_stdout tasks_per_rs "
                  "use_resource ",
        .ranks = " np p ",
        .groups = " n nrs ",
        .per_group = " a tasks_per_rs ",
        .moves = " chdir h ",
        .hides = " appfile erf_input f ",
        .inert = " help usage version ",
    },
    {0},
};

const struct launcher_syntax LAUNCHER_ENV = {
    .has_letters = true,
    .flags = " i ignore-environment ",
    .single = " C chdir u unset ",
    .moves = " C chdir ",
};

const struct launcher_syntax LAUNCHER_CMAKE_ENV = {.attached = " unset ", .single = " modify "};
