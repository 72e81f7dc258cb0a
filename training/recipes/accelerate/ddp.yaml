# A whole copy of the model in each process. Without a GPU, the processes run on the CPU.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 1
num_processes: 2
rdzv_backend: static
