! Measures the speed of a pulse between two receivers, through libtide_C.so.
program travel_time
  use, intrinsic :: iso_c_binding
  implicit none

  interface
    subroutine forward(ca, cb, cq, f, ey, hx, hz, m_ey_x, m_ey_z, m_hx_z, m_hz_x, &
                       debye_a, debye_b, debye_cp, pol_ey, ey_prev, r, n_poles, &
                       ay, by, ayh, byh, ax, bx, axh, bxh, ky, kyh, kx, kxh, sources_i, receivers_i, &
                       rdy, rdx, dt, nt, n_shots, ny, nx, n_sources_per_shot, n_receivers_per_shot, step_ratio, &
                       has_dispersion, ca_batched, cb_batched, cq_batched, start_t, &
                       pml_y0, pml_x0, pml_y1, pml_x1, n_threads, device, compute_stream) &
        bind(C, name="maxwell_tm_2_float_forward_cpu")
      import
      real(c_float), dimension(*), intent(in) :: ca, cb, cq, f, ay, by, ayh, byh, ax, bx, axh, bxh, ky, kyh, kx, kxh
      real(c_float), dimension(*), intent(inout) :: ey, hx, hz, m_ey_x, m_ey_z, m_hx_z, m_hz_x, r
      integer(c_int64_t), dimension(*), intent(in) :: sources_i, receivers_i
      type(c_ptr), value :: debye_a, debye_b, debye_cp, pol_ey, ey_prev, compute_stream
      real(c_float), value :: rdy, rdx, dt
      logical(c_bool), value :: has_dispersion, ca_batched, cb_batched, cq_batched
      integer(c_int64_t), value :: n_poles, nt, n_shots, ny, nx, n_sources_per_shot, n_receivers_per_shot, &
                                   step_ratio, start_t, pml_y0, pml_x0, pml_y1, pml_x1, n_threads, device
    end subroutine

    type(c_ptr) function last_error() bind(C, name="undertow_last_error")
      import
    end function
  end interface

  integer(c_int64_t), parameter :: ny = 161, nx = 201, steps = 300, zero = 0, one = 1, receivers = 2
  logical(c_bool), parameter :: no = .false.
  real(c_float), parameter :: pi = acos(-1.), eps = 4 * 8.8541878e-12, mu = 4e-7 * pi, dx = 0.01, dt = 3e-11

  ! C's last axis is Fortran's first.
  real(c_float) :: ca(nx, ny) = 1, cb(nx, ny) = dt / eps, cq(nx, ny) = dt / mu
  real(c_float) :: ey(nx, ny) = 0, hx(nx, ny) = 0, hz(nx, ny) = 0, memories(nx, ny, 4) = 0
  real(c_float) :: zeros(nx) = 0, ones(nx) = 1, phase(steps), traces(receivers, steps) = 0, speed, expected
  integer :: t, peaks(receivers)

  phase = [((pi * 600e6 * (t * dt - 2.5e-9))**2, t = 0, steps - 1)]
  call forward(ca, cb, cq, (1 - 2 * phase) * exp(-min(phase, 50.)), ey, hx, hz, &
               memories(:, :, 1), memories(:, :, 2), memories(:, :, 3), memories(:, :, 4), &
               c_null_ptr, c_null_ptr, c_null_ptr, c_null_ptr, c_null_ptr, traces, zero, &
               zeros, zeros, zeros, zeros, zeros, zeros, zeros, zeros, ones, ones, ones, ones, &
               [80 * nx + 70], [80 * nx + 90, 80 * nx + 140], 1 / dx, 1 / dx, dt, steps, &
               one, ny, nx, one, receivers, one, no, no, no, no, zero, one, one, ny, nx, zero, zero, c_null_ptr)
  if (c_associated(last_error())) error stop 1

  peaks = maxloc(abs(traces), dim=2)
  speed = 50 * dx / ((peaks(2) - peaks(1)) * dt)
  expected = 1 / sqrt(eps * mu)
  print '(a, f6.4, a, f6.4)', "The pulse travels at ", speed * 1e-9, " m/ns; light in this ground does ", expected * 1e-9
  if (.not. abs(speed / expected - 1) < 0.02) error stop 1
end program
