!> The values of the C enumerations.
module weft_m_constants
  implicit none

  enum, bind(c)
    enumerator :: weft_success = 0, weft_error_invalid_argument, weft_error_unavailable, &
      weft_error_out_of_memory, weft_error_mpi, weft_error_device, weft_error_callback, &
      weft_error_io, weft_error_internal, weft_error_interrupted
    enumerator :: weft_unspecified = 0, weft_float32, weft_float64, weft_complex64, &
      weft_complex128, weft_int8, weft_uint8, weft_int16, weft_float16, weft_complex_int8, &
      weft_complex_uint8, weft_complex_int16, weft_complex_float16, weft_int32, weft_int64, &
      weft_opaque
    enumerator :: weft_kind_none = 0, weft_kind_fft, weft_kind_rfft, weft_kind_dct1, &
      weft_kind_dct2, weft_kind_dct3, weft_kind_dct4, weft_kind_dst1, weft_kind_dst2, &
      weft_kind_dst3, weft_kind_dst4, weft_kind_r2hc, weft_kind_hc2r, weft_kind_dht
    enumerator :: weft_split_balanced = 0, weft_split_fftw
    enumerator :: weft_norm_none = 0, weft_norm_backward, weft_norm_ortho, weft_norm_forward
    enumerator :: weft_cpu = 0, weft_gpu
    enumerator :: weft_any_device = -2, weft_host_device
    enumerator :: weft_engine_automatic = 0, weft_engine_weft, weft_engine_fftw, weft_engine_mkl, &
      weft_engine_cufft, weft_engine_vkfft
    enumerator :: weft_transport_automatic = 0, weft_transport_shared, weft_transport_alltoall, &
      weft_transport_datatype, weft_transport_p2p, weft_transport_pipelined, weft_transport_ipc, &
      weft_transport_nccl, weft_transport_nccl_pipelined, weft_transport_nvshmem, &
      weft_transport_nvshmem_pipelined
    enumerator :: weft_effort_estimate = 0, weft_effort_measure, weft_effort_patient
    enumerator :: weft_choice_type = 0, weft_choice_kind, weft_choice_norm, weft_choice_device, &
      weft_choice_engine, weft_choice_transport, weft_choice_effort, weft_choice_split_rule
    enumerator :: weft_both_directions = 0, weft_forward_only, weft_backward_only
    enumerator :: weft_spectral = 0, weft_physical
    enumerator :: weft_input = 0, weft_output, weft_middle, weft_interior, &
      weft_backward_source, weft_backward_destination, weft_spectral_side
    enumerator :: weft_action_forward = 0, weft_action_backward, weft_action_convolve, &
      weft_action_fill_halo, weft_action_sum_halo, weft_action_sum_power
    enumerator :: weft_exchange_full = 0, weft_exchange_single, weft_exchange_half
    enumerator :: weft_text = 0, weft_json
    enumerator :: weft_sparse_nbx = 0, weft_sparse_pcx, weft_sparse_rsx
  end enum
end module
