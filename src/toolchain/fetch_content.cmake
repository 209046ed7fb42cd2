# Has FetchContent take each archive from this directory, and downloads it to there first. This
# provider provides nothing: it only changes the declared URL, and CMake goes on as usual. So CMake
# itself downloads, or reports, whatever is left alone here.

function(cirepro_share_archive method name)
  string(TOLOWER "${name}" name)
  set(property "_FetchContent_${name}_savedDetails")
  get_property(details GLOBAL PROPERTY "${property}")
  if(FETCHCONTENT_FULLY_DISCONNECTED OR
     details MATCHES ";(DOWNLOAD_(NAME|DIR)|HTTP_[A-Z]+|TLS_[A-Z]+|NETRC);" OR
     NOT ";${details};" MATCHES ";URL;(https?://[^/;]+(/[^;?#]+\\.(zip|tgz|tar\\.[a-z0-9]+)));([A-Z]|$)")
    return()
  endif()
  set(url "${CMAKE_MATCH_1}")
  set(path "${CMAKE_MATCH_2}")

  # Without a hash or a version, it may be a branch's archive, which changes.
  set(algorithm "")
  set(expected "")
  if(";${details}" MATCHES ";URL_(HASH;)?([A-Z0-9_]+)[=;]([0-9a-fA-F]+)")
    set(algorithm "${CMAKE_MATCH_2}")
    string(TOLOWER "${CMAKE_MATCH_3}" expected)
  else()
    string(REPEAT "[0-9a-f]" 12 commit)
    if(path MATCHES "/heads/|latest|nightly" OR NOT path MATCHES "[0-9][._][0-9]|${commit}")
      return()
    endif()
  endif()

  string(SHA256 key "${url} ${expected}")
  get_filename_component(file "${path}" NAME)
  set(file "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${key}/${file}")
  file(LOCK "${file}.lock" GUARD FUNCTION)
  if(NOT EXISTS "${file}")
    file(DOWNLOAD "${url}" "${file}.part" STATUS status)
    if(NOT status MATCHES "^0;")
      return()
    endif()
    if(algorithm)
      file(${algorithm} "${file}.part" actual)
      if(NOT "${actual}" STREQUAL "${expected}")
        return()
      endif()
    endif()
    file(RENAME "${file}.part" "${file}")
  endif()
  string(REPLACE "URL;${url}" "URL;${file}" details "${details}")
  set_property(GLOBAL PROPERTY "${property}" "${details}")
endfunction()

cmake_language(SET_DEPENDENCY_PROVIDER cirepro_share_archive
               SUPPORTED_METHODS FETCHCONTENT_MAKEAVAILABLE_SERIAL)
